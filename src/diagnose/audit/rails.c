/* Ports that are cabled to the leaf of another rail. A rail is known by its adapters' device name and port.
 */
#include "base/alloc.h"
#include "base/hostlist.h"
#include "diagnose/audit/parts.h"
#include "topology/names.h"

#include "base/each.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_NEIGHBOURS = 3, MOST_PORTS = 64 };

/* A host's ports: a stretch of the topology's by_host. */
typedef struct {
    const uint32_t *nodes;
    size_t count;
} Ports;

typedef struct {
    const Topology *topology;
    Ports *ports_of; /* for each adapter of a host with several rails */
} Rails;

/* A port on a leaf where most ports are of another rail. */
typedef struct {
    uint32_t node, neighbour; /* the latter is a port of that other rail */
    uint32_t usual, strays;   /* how many ports of each rail the leaf has */
    uint32_t home, at_home;   /* the leaf that most neighbours use for this port's rail, and how many do */
    bool clear;
} Stray;

static uint32_t leaf_of(const Topology *topology, uint32_t node)
{
    return link_to(topology, topology->nodes[node].links[0]).node;
}

static bool same_rail(const Topology *topology, uint32_t one, uint32_t other)
{
    const Node *a = &topology->nodes[one], *b = &topology->nodes[other];
    return link_from(topology, a->links[0]).port == link_from(topology, b->links[0]).port &&
           strcmp(a->device, b->device) == 0;
}

/* Hosts that share a name, as freshly installed ones do, show as one host with a rail twice. */
static Ports *group_by_host(const Topology *topology)
{
    Ports *ports_of = xcalloc(topology->node_count, sizeof *ports_of);
    const uint32_t *sorted = topology->by_host;
    for (size_t first = 0, end; first < topology->host_port_count; first = end) {
        bool distinct = true;
        for (end = first + 1;
             end < topology->host_port_count &&
             hostname_matches(topology->nodes[sorted[first]].host, topology->nodes[sorted[end]].host);
             end++)
            distinct = distinct && !same_rail(topology, sorted[end - 1], sorted[end]);
        for (size_t i = first; distinct && end - first > 1 && end - first <= MOST_PORTS && i < end; i++)
            ports_of[sorted[i]] = (Ports){sorted + first, end - first};
    }
    return ports_of;
}

/* The port of `neighbour`'s host on the rail of `node`, or NO_NODE. */
static uint32_t counterpart(const Rails *rails, uint32_t neighbour, uint32_t node)
{
    Ports ports = rails->ports_of[neighbour];
    for (size_t i = 0; i < ports.count; i++)
        if (same_rail(rails->topology, ports.nodes[i], node))
            return ports.nodes[i];
    return NO_NODE;
}

/* The ports on the leaf that are of the rail of `node`. Returns how many. */
static uint32_t list_rail(const Rails *rails, const Node *leaf, uint32_t node, uint32_t *found)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < leaf->link_count; i++) {
        uint32_t other = link_to(rails->topology, leaf->links[i]).node;
        if (rails->ports_of[other].count && same_rail(rails->topology, other, node))
            found[count++] = other;
    }
    return count;
}

/* Another card in a host shifts its device names, and another kind of host may be cabled another way. */
static bool built_alike(const Rails *rails, uint32_t node, uint32_t neighbour)
{
    Ports own = rails->ports_of[node];
    for (size_t i = 0; i < own.count; i++)
        if (counterpart(rails, neighbour, own.nodes[i]) == NO_NODE)
            return false;
    return own.count == rails->ports_of[neighbour].count ||
           !audit_compare_families(rails->topology->nodes[node].host, rails->topology->nodes[neighbour].host);
}

static void find_home(const Rails *rails, const uint32_t *neighbours, Stray *stray)
{
    uint32_t leaves[TOPOLOGY_LAST_PORT], count = 0, alike = 0;
    for (uint32_t i = 0; i < stray->usual; i++) {
        uint32_t port = counterpart(rails, neighbours[i], stray->node);
        if (port != NO_NODE)
            leaves[count++] = leaf_of(rails->topology, port);
        alike += built_alike(rails, stray->node, neighbours[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t votes = 0;
        for (uint32_t j = 0; j < count; j++)
            votes += leaves[j] == leaves[i];
        if (votes > stray->at_home) {
            stray->home = leaves[i];
            stray->at_home = votes;
        }
    }
    stray->clear = stray->at_home >= FEWEST_NEIGHBOURS && 4 * stray->at_home >= 3 * count &&
                   2 * alike > stray->usual && (stray->strays == 1 || 6 * stray->strays <= stray->usual);
}

static bool is_stray(const Rails *rails, uint32_t node, Stray *stray)
{
    uint32_t own_leaf = leaf_of(rails->topology, node), ports[TOPOLOGY_LAST_PORT];
    const Node *leaf = &rails->topology->nodes[own_leaf];
    *stray = (Stray){node, .strays = list_rail(rails, leaf, node, ports)};
    for (uint32_t i = 0; 4 * stray->strays <= leaf->link_count && i < leaf->link_count; i++) {
        uint32_t other = link_to(rails->topology, leaf->links[i]).node;
        uint32_t count = rails->ports_of[other].count ? list_rail(rails, leaf, other, ports) : 0;
        if (count > stray->usual) {
            stray->usual = count;
            stray->neighbour = other;
        }
    }
    if (stray->usual < FEWEST_NEIGHBOURS * stray->strays)
        return false;
    list_rail(rails, leaf, stray->neighbour, ports);
    find_home(rails, ports, stray);
    return stray->at_home && stray->home != own_leaf;
}

/* A host's strays make one finding, since two swapped cables are one mistake. */
static void add_stray(const Topology *topology, const Stray *stray, Finding *finding)
{
    const Node *adapter = &topology->nodes[stray->node];
    char *part = node_part(topology, stray->node), *home = node_label(topology, stray->home);
    char *port = end_label(topology, link_to(topology, adapter->links[0]));
    const char *rail = topology->nodes[stray->neighbour].device;
    if (strings_find(&finding->parts, part) < 0)
        strings_add(&finding->parts, part);
    amend_text(&finding->summary, ", and ", xformat("%s is cabled to another rail's leaf", adapter->name));
    amend_text(
        &finding->evidence, " ",
        xformat("%s goes to %s, on a leaf where %u hosts have their %s; %u of them have their %s on %s.",
                adapter->name, port, stray->usual, rail, stray->at_home, adapter->device, home));
    amend_text(&finding->action, " ", xformat("Move the cable of %s to %s.", adapter->name, home));
    free(part);
    free(home);
    free(port);
}

static void judge_host(const Rails *rails, Ports ports, Findings *findings, Strings *unclear)
{
    const Topology *topology = rails->topology;
    Finding finding = {KIND_ENDPOINT, {0}, PROBLEM_MISCONFIGURED, DIRECTION_BOTH, NAN};
    for (size_t i = 0; i < ports.count; i++) {
        Stray stray;
        if (!is_stray(rails, ports.nodes[i], &stray))
            continue;
        char *leaf = node_label(topology, leaf_of(topology, stray.node));
        if (stray.clear)
            add_stray(topology, &stray, &finding);
        else
            strings_take(unclear, xformat("%s (among %s on %s)", topology->nodes[stray.node].name,
                                          topology->nodes[stray.neighbour].device, leaf));
        free(leaf);
    }
    if (finding.summary)
        findings_add(findings, finding);
}

void audit_rails(const Topology *topology, Findings *findings)
{
    Rails rails = {topology, group_by_host(topology)};
    Strings unclear = {0};
    FOR_EACH (const uint32_t, port, topology->by_host, topology->host_port_count)
        if (rails.ports_of[*port].nodes == port)
            judge_host(&rails, rails.ports_of[*port], findings, &unclear);
    findings_note_list(findings, "rails",
                       "Ports on a leaf that mostly serves another rail, which may be by design:", &unclear,
                       ".");
    free(rails.ports_of);
}
