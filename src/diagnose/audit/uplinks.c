/* Switches with fewer uplinks than their peers: the switches of their level that share one above them. */
#include "base/alloc.h"
#include "diagnose/audit/parts.h"
#include "topology/names.h"

#include "base/each.h"

#include <stdlib.h>

enum { MOST_NAMED = 4 };

typedef struct {
    uint32_t uplinks, hosts;
    double uplink_rate;
    uint32_t visitor; /* 1 + the switch whose peers were last counted */
} Tally;

typedef struct {
    uint32_t count, usual_count; /* of the peers, and of those with the usual number of uplinks */
    uint32_t model;              /* one of the latter */
    double usual_hosts;
} Peers;

static Tally *tally_switches(const Topology *topology)
{
    Tally *tallies = xcalloc(topology->node_count, sizeof *tallies);
    for (LinkId link = 0; link < 2 * topology->cable_count; link++) {
        Tally *tally = &tallies[link_from(topology, link).node];
        const Node *target = link_target(topology, link);
        tally->hosts += target->kind == NODE_ADAPTER && !target->internal;
        if (link_goes_up(topology, link)) {
            tally->uplinks++;
            tally->uplink_rate += link_cable(topology, link)->rate;
        }
    }
    return tallies;
}

static Peers find_peers(const Topology *topology, uint32_t index, Tally *tallies)
{
    const Node *node = &topology->nodes[index];
    Peers by_uplinks[TOPOLOGY_LAST_PORT + 1] = {0}, usual = {0};
    uint32_t count = 0;
    tallies[index].visitor = index + 1;
    for (uint32_t i = 0; i < node->link_count; i++) {
        const Node *above = link_target(topology, node->links[i]);
        for (uint32_t j = 0; above->level > node->level && j < above->link_count; j++) {
            uint32_t peer = link_to(topology, above->links[j]).node;
            if (topology->nodes[peer].level != node->level || tallies[peer].visitor == index + 1)
                continue;
            tallies[peer].visitor = index + 1;
            Peers *same = &by_uplinks[tallies[peer].uplinks];
            *same = (Peers){0, same->usual_count + 1, peer, same->usual_hosts + tallies[peer].hosts};
            count++;
        }
    }
    for (size_t i = 0; i < COUNT_OF(by_uplinks); i++)
        if (by_uplinks[i].usual_count && by_uplinks[i].usual_count >= usual.usual_count)
            usual = by_uplinks[i];
    usual.count = count;
    usual.usual_hosts /= usual.usual_count ? usual.usual_count : 1;
    return usual;
}

/* A leaf for a few service nodes has few uplinks by design. */
static bool is_clear(const Tally *own, const Tally *model, const Peers *peers)
{
    uint32_t lacking = model->uplinks - own->uplinks;
    bool as_full = 4 * own->hosts >= 3 * peers->usual_hosts;
    return peers->usual_count >= 2 && 2 * peers->usual_count > peers->count &&
           (4 * lacking <= model->uplinks || (2 * lacking <= model->uplinks && as_full));
}

static uint32_t cables_between(const Topology *topology, uint32_t index, uint32_t other)
{
    const Node *node = &topology->nodes[index];
    uint32_t count = 0;
    for (uint32_t i = 0; i < node->link_count; i++)
        count += link_to(topology, node->links[i]).node == other;
    return count;
}

/* The switches above to which the leaf has fewer cables than its model, and the ports that it leaves empty.
 */
static void list_gaps(const Topology *topology, uint32_t index, uint32_t model, Strings *above,
                      Strings *ports)
{
    const Node *node = &topology->nodes[model];
    FOR_EACH (const LinkId, link, node->links, node->link_count) {
        if (!link_goes_up(topology, *link))
            continue;
        uint32_t upper = link_to(topology, *link).node;
        char *name = node_label(topology, upper);
        if (cables_between(topology, index, upper) < cables_between(topology, model, upper) &&
            strings_find(above, name) < 0)
            strings_add(above, name);
        free(name);
        unsigned port = link_from(topology, *link).port;
        if (topology_link_at(topology, index, port) == NO_LINK)
            strings_take(ports, xformat("%u", port));
    }
}

static void accuse(const Topology *topology, uint32_t index, const Tally *tallies, const Peers *peers,
                   Findings *findings)
{
    uint32_t own = tallies[index].uplinks, usual = tallies[peers->model].uplinks;
    Strings above = {0}, ports = {0};
    list_gaps(topology, index, peers->model, &above, &ports);
    char *name = node_label(topology, index), *model = node_label(topology, peers->model);
    char *switches = strings_join(&above, MOST_NAMED), *numbers = strings_join(&ports, MOST_NAMED);
    Finding finding = {KIND_SWITCH,      {0}, PROBLEM_MISCONFIGURED, DIRECTION_BOTH, (double)own / usual,
                       .confirmed = true};
    strings_take(&finding.parts, node_part(topology, index));
    finding.summary = xformat("Leaf %s has %u uplink%s instead of %u", name, own, text_plural(own), usual);
    finding.evidence = xformat(
        "%u of the %u leaves that share its spines have %u. Beside %s, it lacks %s to %s.",
        peers->usual_count, peers->count, usual, model, usual - own == 1 ? "a cable" : "cables", switches);
    finding.action =
        ports.count == usual - own
            ? xformat("Look at its port%s %s for a cable that is missing, down or disabled.",
                      text_plural(ports.count), numbers)
            : xstrdup("Look for an uplink that is missing, down or disabled (iblinkinfo --down).");
    findings_add(findings, finding);
    strings_free(&above);
    strings_free(&ports);
    free(name);
    free(model);
    free(switches);
    free(numbers);
}

void audit_uplinks(const Topology *topology, Findings *findings)
{
    Tally *tallies = tally_switches(topology);
    Strings leaves = {0}, spines = {0};
    for (uint32_t i = 0; i < topology->node_count; i++) {
        int level = topology->nodes[i].level;
        Peers peers = level ? find_peers(topology, i, tallies) : (Peers){0};
        const Tally *own = &tallies[i], *model = &tallies[peers.model];
        bool faster_instead = model->uplink_rate > 0 && own->uplink_rate >= model->uplink_rate;
        if (!peers.count || own->uplinks >= model->uplinks || faster_instead)
            continue;
        if (level == 1 && !topology->partial && is_clear(own, model, &peers)) {
            accuse(topology, i, tallies, &peers, findings);
            continue;
        }
        Strings *list = level == 1 ? &leaves : &spines;
        char *name = node_label(topology, i);
        strings_take(list, xformat("%s (%u of %u)", name, own->uplinks, model->uplinks));
        free(name);
    }
    findings_note_list(findings, "uplinks",
                       "Leaves with fewer uplinks than their peers, which may be by design:", &leaves, ".");
    findings_note_list(findings, "uplinks",
                       "Switches above the leaves with fewer uplinks than their peers:", &spines, ".");
    free(tallies);
}
