#include "host/gids.h"

#include "base/alloc.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <stdlib.h>
#include <string.h>

enum { IPV4_AT = 12 };

/* An unused entry is all zeros, or on some adapters a bare fe80::. */
static bool is_in_use(const struct in6_addr *address)
{
    bool bare = !address->s6_addr32[2] && !address->s6_addr32[3];
    return !bare || !(IN6_IS_ADDR_UNSPECIFIED(address) || IN6_IS_ADDR_LINKLOCAL(address));
}

static SysfsLine entry_line(const char *folder, const char *table, const char *index)
{
    char *name = xformat("%s/%s", table, index);
    SysfsLine line = sysfs_line(folder, name);
    free(name);
    return line;
}

Gids gids_read(const char *sysfs, const Port *port)
{
    Gids gids = {0};
    char *folder = port_folder(sysfs, port);
    Strings indices = sysfs_list(folder, "gids");
    for (size_t i = 0; i < indices.count; i++) {
        const char *index = indices.items[i];
        Gid gid = {.index = (int)strtol(index, NULL, 10)};
        if (inet_pton(AF_INET6, entry_line(folder, "gids", index).text, &gid.address) != 1 ||
            !is_in_use(&gid.address))
            continue;
        gid.routable = strcmp(entry_line(folder, "gid_attrs/types", index).text, "RoCE v2") == 0;
        snprintf(gid.interface, sizeof gid.interface, "%.15s",
                 entry_line(folder, "gid_attrs/ndevs", index).text);
        *APPEND(gids.items, gids.count) = gid;
    }
    strings_free(&indices);
    free(folder);
    return gids;
}

static int merit(const Gid *gid)
{
    const uint8_t *bytes = gid->address.s6_addr;
    bool ipv4 = IN6_IS_ADDR_V4MAPPED(&gid->address);
    bool link_local =
        ipv4 ? bytes[IPV4_AT] == 169 && bytes[IPV4_AT + 1] == 254 : IN6_IS_ADDR_LINKLOCAL(&gid->address);
    return 4 * gid->routable + 2 * !link_local + ipv4;
}

const Gid *gids_choose(const Gids *gids, const char *interface)
{
    const Gid *best = NULL;
    for (size_t i = 0; i < gids->count; i++) {
        const Gid *gid = &gids->items[i];
        if ((!interface || strcmp(gid->interface, interface) == 0) && (!best || merit(gid) > merit(best)))
            best = gid;
    }
    return best;
}

GidText gid_text(const struct in6_addr *address)
{
    GidText text;
    bool ipv4 = IN6_IS_ADDR_V4MAPPED(address);
    inet_ntop(ipv4 ? AF_INET : AF_INET6, &address->s6_addr[ipv4 ? IPV4_AT : 0], text.text, sizeof text.text);
    return text;
}

GidText gid_network(const Gid *gid)
{
    GidText text = {""};
    struct ifaddrs *list;
    if (!IN6_IS_ADDR_V4MAPPED(&gid->address) || getifaddrs(&list) != 0)
        return text;
    for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next) {
        const struct sockaddr_in *own = (const void *)entry->ifa_addr,
                                 *mask = (const void *)entry->ifa_netmask;
        if (!own || !mask || own->sin_family != AF_INET || own->sin_addr.s_addr != gid->address.s6_addr32[3])
            continue;
        struct in6_addr network = gid->address;
        network.s6_addr32[3] &= mask->sin_addr.s_addr;
        snprintf(text.text, sizeof text.text, "%.15s/%d", gid_text(&network).text,
                 __builtin_popcount(mask->sin_addr.s_addr));
    }
    freeifaddrs(list);
    return text;
}
