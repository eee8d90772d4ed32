/* A port's table of GIDs, the addresses that RoCE uses. */
#pragma once

#include "host/ports.h"

#include <net/if.h>
#include <netinet/in.h>

typedef struct {
    int index;
    struct in6_addr address;
    bool routable; /* its type is RoCE v2 */
    char interface[IF_NAMESIZE];
} Gid;

typedef struct {
    Gid *items;
    size_t count;
} Gids;

/* The entries that are in use, by index. The caller frees `items`. */
Gids gids_read(const char *sysfs, const Port *port);

/* The entry most likely to reach other hosts, on `interface` unless that is NULL. Or NULL. */
const Gid *gids_choose(const Gids *gids, const char *interface);

typedef struct {
    char text[INET6_ADDRSTRLEN + 4];
} GidText;

/* "10.1.0.7" or "fe80::1" */
GidText gid_text(const struct in6_addr *address);
/* "10.1.0.0/16", or "" unless the GID is an IPv4 address of this node. */
GidText gid_network(const Gid *gid);
