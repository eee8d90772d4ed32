#include "diagnose/slow/crowding.h"

#include "base/alloc.h"
#include "base/each.h"

#include <stdlib.h>
#include <string.h>

enum { BINS = 48 };

/* Flows that share a cable get about the same. */
#define ALIKE 1.15F

struct Crowd {
    float rates[BINS]; /* the sum of the slow flows in this bin and all lower ones */
    float cable;       /* what the branch's weakest uplink should carry */
    bool used, unrouted;
};

static uint32_t unplaced_crowd(const Crowding *crowding)
{
    return 2 * crowding->study->layout.branch_count;
}

static float weakest_uplink(const Study *study, const Branch *branch)
{
    const Topology *topology = study->layout.topology;
    double scale = 1;
    for (uint32_t i = 0; i < branch->switch_count; i++) {
        const Node *node = &topology->nodes[branch->switches[i]];
        FOR_EACH (const LinkId, link, node->links, node->link_count)
            if (link_goes_up(topology, *link))
                scale = fmin(scale, capacities_scale(&study->capacities, link_cable(topology, *link)->rate));
    }
    return (float)(study->capacities.usual * scale);
}

Crowding crowding_new(const Study *study)
{
    size_t branches = study->layout.branch_count, count = 2 * branches + 2;
    Crowding crowding = {study, NULL, xcalloc(count, sizeof(Crowd)), xcalloc(count, sizeof(uint32_t))};
    for (size_t i = 0; i < count; i++)
        crowding.crowds[i].cable = i / 2 < branches ? weakest_uplink(study, &study->layout.branches[i / 2])
                                                    : (float)study->capacities.usual;
    return crowding;
}

void crowding_free(Crowding *crowding)
{
    free(crowding->crowds);
    free(crowding->used);
}

static int bin_of(const Crowding *crowding, float rate)
{
    float bin = BINS * rate / (float)crowding->study->capacities.fastest;
    return bin < BINS - 1 ? (int)bin : BINS - 1;
}

/* The crowds of the branches that the flow leaves and enters. Returns 0 if its way through them is unknown.
 */
static size_t list_crowds(const Layout *layout, const Flow *flow, uint32_t crowds[ROUTE_MOST_LINKS])
{
    uint32_t ends[] = {layout->adapters[flow->from].leaf, layout->adapters[flow->to].leaf};
    size_t count = 0;
    while (ends[0] != ends[1] && count < ROUTE_MOST_LINKS) {
        int lower = ends[1] < ends[0];
        crowds[count++] = 2 * ends[lower] + (uint32_t)lower;
        ends[lower] = layout->branches[ends[lower]].parent;
    }
    return ends[0] == ends[1] && ends[0] != NOWHERE ? count : 0;
}

static void join(Crowding *crowding, uint32_t index, const Flow *flow, int bin)
{
    Crowd *crowd = &crowding->crowds[index];
    if (!crowd->used)
        crowding->used[crowding->used_count++] = index;
    crowd->used = true;
    crowd->unrouted |= !flow->route->whole;
    crowd->rates[bin] += flow->rate;
}

void crowding_count(Crowding *crowding, const Replay *replay)
{
    crowding->replay = replay;
    while (crowding->used_count) {
        Crowd *crowd = &crowding->crowds[crowding->used[--crowding->used_count]];
        *crowd = (Crowd){.cable = crowd->cable};
    }
    FOR_EACH (const Flow, flow, replay->flows, replay->count) {
        if (flow->rate >= crowding->study->capacities.enough * crowding->study->capacities.fastest)
            continue;
        uint32_t crowds[ROUTE_MOST_LINKS];
        size_t count = list_crowds(&crowding->study->layout, flow, crowds);
        int bin = bin_of(crowding, flow->rate);
        for (size_t i = 0; i < count; i++)
            join(crowding, crowds[i], flow, bin);
        if (!count && !route_stays_on_leaf(flow->route))
            join(crowding, unplaced_crowd(crowding), flow, bin);
        join(crowding, unplaced_crowd(crowding) + 1, flow, bin);
    }
    for (size_t i = 0; i < crowding->used_count; i++)
        for (int bin = 1; bin < BINS; bin++)
            crowding->crowds[crowding->used[i]].rates[bin] +=
                crowding->crowds[crowding->used[i]].rates[bin - 1];
}

static float rates_anywhere(const Crowding *crowding, const Flow *flow)
{
    return crowding->crowds[unplaced_crowd(crowding) + 1].rates[bin_of(crowding, ALIKE * flow->rate)];
}

bool crowding_is_slowest(const Crowding *crowding, const Flow *flow)
{
    return rates_anywhere(crowding, flow) < 1.5F * flow->rate;
}

/* What enters the flow's sender or leaves its receiver goes the other way, and cannot be in its way. */
static float crowding_anywhere(const Crowding *crowding, const Flow *flow)
{
    const Load *loads = crowding->replay->loads;
    const Load *opposite[] = {&loads[receiving_link(flow->from)], &loads[sending_link(flow->to)]};
    float rates = rates_anywhere(crowding, flow);
    for (int i = 0; i < 2; i++)
        if (opposite[i]->flows == 1 && opposite[i]->sum <= ALIKE * flow->rate)
            rates -= opposite[i]->sum;
    return fmaxf(rates, flow->rate) / (float)crowding->study->capacities.usual;
}

float crowding_on_path(const Crowding *crowding, const Flow *flow)
{
    uint32_t crowds[ROUTE_MOST_LINKS];
    size_t count = list_crowds(&crowding->study->layout, flow, crowds);
    if (!count)
        return route_stays_on_leaf(flow->route) ? 0 : crowding_anywhere(crowding, flow);
    int bin = bin_of(crowding, ALIKE * flow->rate);
    float fullest = 0, unplaced = crowding->crowds[unplaced_crowd(crowding)].rates[bin];
    for (size_t i = 0; i < count; i++) {
        const Crowd *crowd = &crowding->crowds[crowds[i]];
        float full = (crowd->rates[bin] + unplaced) / crowd->cable;
        fullest = full > fullest ? full : fullest;
    }
    return fullest;
}

bool crowding_has_unrouted(const Crowding *crowding, const Flow *flow)
{
    uint32_t crowds[ROUTE_MOST_LINKS];
    size_t count = list_crowds(&crowding->study->layout, flow, crowds);
    bool found = count && crowding->crowds[unplaced_crowd(crowding)].unrouted;
    for (size_t i = 0; i < count; i++)
        found |= crowding->crowds[crowds[i]].unrouted;
    return found;
}
