#include "host/interfaces.h"

#include "base/alloc.h"
#include "base/hostlist.h"

#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool reaches_other_hosts(const struct ifaddrs *entry)
{
    const struct sockaddr *address = entry->ifa_addr;
    if (!address || !(entry->ifa_flags & IFF_RUNNING) || entry->ifa_flags & IFF_LOOPBACK)
        return false;
    return address->sa_family == AF_INET ||
           (address->sa_family == AF_INET6 &&
            !IN6_IS_ADDR_LINKLOCAL(&((const struct sockaddr_in6 *)address)->sin6_addr));
}

/* The table is listed, not asked: a name server that does not answer would hold the run up. */
static in_addr_t address_of_own_name(void)
{
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    in_addr_t address = INADDR_NONE;
    sethostent(0);
    for (const struct hostent *host; address == INADDR_NONE && (host = gethostent());) {
        bool matches = hostname_matches(host->h_name, name);
        for (char **alias = host->h_aliases; *alias; alias++)
            matches |= hostname_matches(*alias, name);
        if (matches && host->h_addrtype == AF_INET)
            memcpy(&address, host->h_addr_list[0], sizeof address);
    }
    endhostent();
    return address;
}

static bool has_default_route(const char *name)
{
    FILE *routes = fopen("/proc/net/route", "r");
    char line[256], device[IF_NAMESIZE], mask[9];
    bool found = false;
    while (routes && !found && fgets(line, sizeof line, routes))
        found = sscanf(line, "%15s %*s %*s %*s %*s %*s %*s %8s", device, mask) == 2 &&
                strcmp(device, name) == 0 && strcmp(mask, "00000000") == 0;
    if (routes)
        fclose(routes);
    return found;
}

/* A further address may have a label, as in "eth0:1". */
static Interface *find_or_add(Interfaces *all, const char *sysfs, const char *label)
{
    Interface new = {0};
    snprintf(new.name, sizeof new.name, "%.*s", (int)strcspn(label, ":"), label);
    for (size_t i = 0; i < all->count; i++)
        if (strcmp(all->items[i].name, new.name) == 0)
            return &all->items[i];
    char *speed = xformat("class/net/%s/speed", new.name);
    if (!sysfs_number(sysfs, speed, &new.megabits))
        new.megabits = 0;
    free(speed);
    new.home = has_default_route(new.name);
    Interface *added = APPEND(all->items, all->count);
    *added = new;
    return added;
}

Interfaces interfaces_read(const char *sysfs)
{
    Interfaces all = {0};
    struct ifaddrs *list;
    if (getifaddrs(&list) != 0)
        return all;
    in_addr_t own = address_of_own_name();
    for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next)
        if (reaches_other_hosts(entry))
            find_or_add(&all, sysfs, entry->ifa_name)->home |=
                entry->ifa_addr->sa_family == AF_INET &&
                ((const struct sockaddr_in *)entry->ifa_addr)->sin_addr.s_addr == own;
    freeifaddrs(list);
    return all;
}
