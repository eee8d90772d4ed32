/* The lines that ibnetdiscover prints, by default and with -p. */
#pragma once

#include "topology/topology.h"

typedef struct {
    NodeKind kind;
    bool router;
    uint64_t guid, lid, port;
    char *name; /* points into the line */
} IbPort;

/* A cable, as seen from its first end. */
typedef struct {
    IbPort ends[2];
    uint8_t width;
    Speed speed;
} IbLink;

typedef enum { IB_OTHER, IB_BROKEN, IB_NODE, IB_LINK, IB_EMPTY_PORT } IbLineKind;

/* IB_NODE starts a node's record and fills the first end. The links that follow need it as `node`, which is
 * NULL before any record. With IB_BROKEN, `error` has the cause. */
IbLineKind ibnetdiscover_parse(char *text, const IbPort *node, IbLink *link, Error *error);
