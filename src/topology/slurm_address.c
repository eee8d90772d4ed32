#include "topology/slurm_address.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/hostlist.h"
#include "topology/slurm_tree.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_ADDRESS = 1000 };

static size_t count_dots(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '.';
    return count;
}

/* Where the node's name starts. It is the last part, unless it is the host's name with its domain. */
static const char *node_in(const SlurmAddress *slurm)
{
    const char *last = slurm->address;
    for (const char *dot = strchr(last, '.'); dot; dot = strchr(last, '.')) {
        last = dot + 1;
        if (hostname_matches(last, slurm->host) && slurm->pattern &&
            count_dots(slurm->address) - count_dots(last) >= count_dots(slurm->pattern))
            break;
    }
    return last;
}

/* The switches of each level, top first. Switch names can hold dots too; then the levels cannot be told
 * apart, and the whole path names the leaf. */
static Strings split_levels(const SlurmAddress *slurm)
{
    char *path = xformat("%.*s", (int)(node_in(slurm) - slurm->address), slurm->address);
    bool dotted = slurm->pattern && count_dots(path) > count_dots(slurm->pattern);
    if (*path)
        path[strlen(path) - 1] = '\0';
    Strings levels = strings_split(path, dotted ? "" : ".");
    free(path);
    return levels;
}

/* Where a host is under several switches of one level, they are a hostlist. They count as one. */
static bool add_address(Draft *draft, const SlurmAddress *slurm)
{
    Strings levels = split_levels(slurm);
    bool usable = levels.count;
    uint32_t above = NO_NODE;
    for (size_t i = 0; i < levels.count; i++) {
        uint32_t node = slurm_switch(draft, levels.items[i]);
        if (above != NO_NODE)
            slurm_join(draft, node, above);
        above = node;
    }
    if (usable)
        slurm_add_host(draft, above, slurm->host);
    strings_free(&levels);
    return usable;
}

static bool is_set(const SlurmAddress *slurm)
{
    return slurm->address && strlen(slurm->address) <= LONGEST_ADDRESS;
}

Topology *slurm_addresses_read(const SlurmAddress *addresses, size_t count)
{
    Draft draft = {topology_new(true)};
    /* mpirun can hand its own host's address to every rank, which shows as one node on many hosts. */
    FOR_EACH (const SlurmAddress, slurm, addresses, count) {
        uint32_t *claims = is_set(slurm) ? draft_slot(&draft, "node %s", node_in(slurm)) : NULL;
        if (claims)
            *claims = *claims == NOT_MET ? 1 : 2;
    }
    size_t placed = 0;
    FOR_EACH (const SlurmAddress, slurm, addresses, count)
        if (is_set(slurm) && (hostname_matches(node_in(slurm), slurm->host) ||
                              *draft_slot(&draft, "node %s", node_in(slurm)) == 1))
            placed += add_address(&draft, slurm);
    return draft_close(&draft, placed >= 2);
}
