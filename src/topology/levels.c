#include "topology/levels.h"

#include "base/alloc.h"
#include "base/each.h"

#include <stdlib.h>

static uint32_t *count_hosts(const Topology *topology)
{
    uint32_t *hosts = xcalloc(topology->node_count, sizeof *hosts);
    for (LinkId link = 0; link < 2 * topology->cable_count; link++) {
        const Node *source = link_source(topology, link);
        if (source->kind == NODE_ADAPTER && !source->internal)
            hosts[link_to(topology, link).node]++;
    }
    return hosts;
}

/* Management and storage nodes are often plugged into a spine. It then joins leaves that have more hosts. */
static bool is_leaf(const Topology *topology, uint32_t index, const uint32_t *hosts)
{
    const Node *node = &topology->nodes[index];
    if (node->kind != NODE_SWITCH || !hosts[index])
        return false;
    uint32_t fuller = NO_NODE;
    for (uint32_t i = 0; !topology->implied && i < node->link_count; i++) {
        uint32_t next = link_to(topology, node->links[i]).node;
        if (topology->nodes[next].kind != NODE_SWITCH || hosts[next] <= hosts[index])
            continue;
        if (fuller != NO_NODE && fuller != next)
            return false;
        fuller = next;
    }
    return true;
}

/* Gives every switch without a level its distance from those at level 1. */
static void spread_upward(Topology *topology)
{
    uint32_t *queue = xcalloc(topology->node_count, sizeof *queue), count = 0;
    for (uint32_t i = 0; i < topology->node_count; i++) {
        if (topology->nodes[i].level == 1)
            queue[count++] = i;
        else
            topology->nodes[i].level = 0;
    }
    for (uint32_t done = 0; done < count; done++) {
        const Node *node = &topology->nodes[queue[done]];
        for (uint32_t i = 0; i < node->link_count; i++) {
            uint32_t next = link_to(topology, node->links[i]).node;
            if (topology->nodes[next].kind == NODE_SWITCH && !topology->nodes[next].level) {
                topology->nodes[next].level = node->level + 1;
                queue[count++] = next;
            }
        }
    }
    free(queue);
}

static bool joined(const Topology *topology, const Node *node, uint32_t other)
{
    for (uint32_t i = 0; i < node->link_count; i++)
        if (link_to(topology, node->links[i]).node == other)
            return true;
    return false;
}

static bool shares_all_switches(const Topology *topology, const Node *node, const Node *leaf)
{
    for (uint32_t i = 0; i < node->link_count; i++)
        if (link_target(topology, node->links[i])->kind == NODE_SWITCH &&
            !joined(topology, leaf, link_to(topology, node->links[i]).node))
            return false;
    return true;
}

/* A leaf whose hosts are all off is as far from the hosts as a core switch. But a core switch joins spines
 * that no one leaf reaches. */
static bool is_empty_leaf(const Topology *topology, const Node *node)
{
    const Node *spine = NULL;
    for (uint32_t i = 0; !spine && i < node->link_count; i++)
        if (link_target(topology, node->links[i])->level == 2)
            spine = link_target(topology, node->links[i]);
    for (uint32_t i = 0; spine && i < spine->link_count; i++) {
        const Node *leaf = link_target(topology, spine->links[i]);
        if (leaf->level == 1 && shares_all_switches(topology, node, leaf))
            return true;
    }
    return false;
}

static uint32_t group_of(uint32_t *groups, uint32_t node)
{
    while (groups[node] != node)
        node = groups[node] = groups[groups[node]];
    return node;
}

/* The highest level, from the third on, that joins switches which the levels below it leave apart. */
static int last_joining_level(const Topology *topology)
{
    uint32_t *groups = xcalloc(topology->node_count, sizeof *groups);
    for (uint32_t i = 0; i < topology->node_count; i++)
        groups[i] = i;
    int last = 3;
    for (int level = 1; level <= ROUTE_MOST_LINKS / 2; level++) {
        FOR_EACH (const Cable, cable, topology->cables, topology->cable_count) {
            int a = topology->nodes[cable->ends[0].node].level,
                b = topology->nodes[cable->ends[1].node].level;
            uint32_t lower = group_of(groups, cable->ends[a > b].node), upper = cable->ends[a <= b].node;
            if (!a || !b || (a > b ? a : b) != level || group_of(groups, upper) == lower)
                continue;
            if (group_of(groups, upper) != upper && a != b && level > last)
                last = level;
            groups[group_of(groups, upper)] = lower;
        }
    }
    free(groups);
    return last;
}

/* A whole branch whose hosts are off is further from the hosts than the core, and belongs below it. */
static void fold_empty_branches(Topology *topology)
{
    int top = last_joining_level(topology);
    FOR_EACH (Node, node, topology->nodes, topology->node_count)
        if (node->level > top && node->level < 2 * top)
            node->level = 2 * top - node->level;
}

void levels_assign(Topology *topology)
{
    uint32_t *hosts = count_hosts(topology);
    for (uint32_t i = 0; i < topology->node_count; i++)
        topology->nodes[i].level = is_leaf(topology, i, hosts);
    free(hosts);
    spread_upward(topology);
    for (size_t i = 0; !topology->implied && i < topology->node_count; i++)
        if (topology->nodes[i].level == 3 && is_empty_leaf(topology, &topology->nodes[i]))
            topology->nodes[i].level = 1;
    spread_upward(topology);
    if (!topology->implied)
        fold_empty_branches(topology);
    for (size_t i = 0; i < topology->node_count; i++) {
        Node *node = &topology->nodes[i];
        if (node->kind == NODE_SWITCH && !node->level)
            node->level = 1;
        if (node->level > topology->top_level)
            topology->top_level = node->level;
    }
}
