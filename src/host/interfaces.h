/* The node's IP interfaces. */
#pragma once

#include "host/sysfs.h"

#include <net/if.h>

typedef struct {
    char name[IF_NAMESIZE];
    bool home;         /* it has the default route, or the address that /etc/hosts gives this host's name */
    uint64_t megabits; /* a second, or 0 where the driver does not say */
} Interface;

typedef struct {
    Interface *items;
    size_t count;
} Interfaces;

/* Those that are up and have an address that reaches other hosts. The members of a bond have none, so no
 * byte is seen twice. The caller frees `items`. */
Interfaces interfaces_read(const char *sysfs);
