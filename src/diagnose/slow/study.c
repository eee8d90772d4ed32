#include "diagnose/slow/study.h"

#include "base/alloc.h"
#include "base/each.h"

#include <stdlib.h>

/* TCP is not quite fair, but a flow with less than this part of an equal share is held up by something else.
 */
#define FAIR_ENOUGH 0.55F

void study_open(Study *study, const Inquiry *inquiry, size_t map, Findings *findings)
{
    const Run *run = inquiry->run;
    *study = (Study){layout_new(inquiry, map, true), .findings = findings};
    study->capacities = capacities_new(&study->layout, inquiry->expect);
    study->routes_hold = layout_has_routes(&study->layout) && !study->capacities.overloaded;
    for (size_t i = 0; i < run->observation_count; i++)
        if (run->observations[i].occasion == OBSERVED_ALONE && run->observations[i].map == map)
            *APPEND(study->observations, study->observation_count) = run->observations[i];
}

void study_close(Study *study)
{
    capacities_free(&study->capacities);
    layout_free(&study->layout);
    free(study->observations);
    free(study->wanted);
}

bool study_link_explains(const Study *study, const Replay *replay, const Flow *flow)
{
    uint8_t count = study->routes_hold ? flow->route->count : 2;
    FOR_EACH (const uint32_t, link, flow->route->links, count) {
        const Load *load = &replay->loads[*link];
        float healthy = study->capacities.healthy[*link];
        if (load->sum >= study->capacities.enough * healthy &&
            flow->rate * (float)load->flows >= FAIR_ENOUGH * healthy)
            return true;
    }
    return false;
}

char *study_adapter_part(const Study *study, uint32_t adapter)
{
    return endpoint_part(study->layout.run, study->layout.adapters[adapter].endpoint);
}

double study_rate(const Study *study, uint32_t from, uint32_t to)
{
    const Adapter *sender = &study->layout.adapters[from], *receiver = &study->layout.adapters[to];
    double best = NAN;
    for (uint32_t i = 0; i < sender->member_count; i++)
        for (uint32_t j = 0; j < receiver->member_count; j++)
            best = fmax(best, map_bandwidth(study->layout.map, sender->members[i], receiver->members[j]));
    return best;
}

void study_mark_adapter(const Study *study, Finding *finding, uint32_t adapter)
{
    const Adapter *marked = &study->layout.adapters[adapter];
    for (uint32_t i = 0; i < marked->member_count; i++)
        finding_mark_member(finding, study->layout.map_index, marked->members[i]);
}

size_t study_mark_path(const Study *study, Finding *finding, uint32_t from, uint32_t to)
{
    const Adapter *sender = &study->layout.adapters[from], *receiver = &study->layout.adapters[to];
    size_t before = finding->mark_count;
    for (uint32_t i = 0; i < sender->member_count; i++)
        for (uint32_t j = 0; j < receiver->member_count; j++)
            if (map_status(study->layout.map, sender->members[i], receiver->members[j]) == STATUS_OK)
                finding_mark(finding, study->layout.map_index,
                             (Pair){sender->members[i], receiver->members[j]});
    return finding->mark_count - before;
}

const char *direction_verb(Direction direction)
{
    static const char *const verbs[] = {"", "sends", "receives", "sends and receives"};
    return verbs[direction];
}
