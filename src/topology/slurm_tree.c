#include "topology/slurm_tree.h"

#include "base/each.h"
#include "base/scan.h"

#include <string.h>

uint32_t slurm_switch(Draft *draft, const char *name)
{
    uint32_t *node = draft_slot(draft, "switch %s", name);
    if (*node == NOT_MET)
        *node = topology_add_switch(draft->topology, name, 0, 0);
    return *node;
}

void slurm_join(Draft *draft, uint32_t lower, uint32_t upper)
{
    uint32_t *met = draft_slot(draft, "%u-%u", lower < upper ? lower : upper, lower < upper ? upper : lower);
    if (*met == NOT_MET && lower != upper)
        topology_add_cable(draft->topology, (Cable){{{lower}, {upper}}});
    *met = 0;
}

/* Some generators list port GUIDs in place of host names. */
static uint64_t guid_in(const char *host)
{
    uint64_t guid;
    char *at = (char *)host;
    return strncmp(host, "0x", 2) == 0 && scan_number(&at, 16, UINT64_MAX, &guid) && !*at ? guid : 0;
}

void slurm_add_host(Draft *draft, uint32_t leaf, const char *host)
{
    uint32_t *node = draft_slot(draft, "%u %s", leaf, host);
    if (*node != NOT_MET)
        return;
    *node = topology_add_adapter(draft->topology, host, guid_in(host), 0);
    topology_add_cable(draft->topology, (Cable){{{*node}, {leaf}}});
}

/* Lists what is at the lower end of the switch's links. A block is the only way to write an empty leaf. */
static void write_switch(const Topology *topology, const Node *node, FILE *out)
{
    size_t listed = 0;
    for (uint32_t i = 0; i < node->link_count; i++) {
        const Node *below = link_target(topology, node->links[i]);
        if (below != &topology->nodes[link_cable(topology, node->links[i])->ends[0].node])
            continue;
        if (listed++)
            fprintf(out, ",%s", below->name);
        else
            fprintf(out, "SwitchName=%s %s=%s", node->name, below->kind == NODE_SWITCH ? "Switches" : "Nodes",
                    below->name);
    }
    if (!listed)
        fprintf(out, "BlockName=%s", node->name);
    fputc('\n', out);
}

void slurm_tree_write(const Topology *topology, FILE *out)
{
    FOR_EACH (const Node, node, topology->nodes, topology->node_count)
        if (node->kind == NODE_SWITCH)
            write_switch(topology, node, out);
}
