/* The attributes that take an RC queue pair from reset to ready. Pure, so that InfiniBand's addressing can be
 * tested without an adapter. */
#pragma once

#include "transport/verbs/library.h"
#include "transport/verbs_settings.h"

/* How a port is reached. It travels to the other end: no pointers. */
typedef struct {
    union ibv_gid gid;
    uint32_t largest_message;
    uint16_t lid, pkey_index;
    uint8_t number, gid_index, mtu;
    bool ethernet, needs_global_route;
} PortAddress;

typedef struct {
    struct ibv_qp_attr values;
    int mask;
} Transition;

/* The position of partition `wanted` in the table, or with AUTOMATIC of the first full membership; or -1. */
int attributes_find_pkey(const uint16_t *table, size_t count, int64_t wanted);

/* Fails for two ports that cannot address each other. */
bool attributes_compatible(const PortAddress *own, const PortAddress *peer, Error *error);

Transition attributes_for_init(const PortAddress *own);
Transition attributes_for_receiving(const PortAddress *own, const PortAddress *peer, uint32_t peer_queue_pair,
                                    uint32_t first_packet, const VerbsSettings *settings);
Transition attributes_for_sending(uint32_t first_packet);
