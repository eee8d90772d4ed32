#include "diagnose/failures/failures.h"

#include "diagnose/failures/charges.h"
#include "diagnose/failures/dead_adapters.h"
#include "diagnose/failures/silence.h"
#include "diagnose/failures/unconnected.h"

#include <stdlib.h>

/* A dead pair costs a timeout to try again, so only a sample is, and the rest count as most of those. */
enum { MOST_RETRIES = 16 };

static bool joins(Pair one, Pair other)
{
    return (one.from == other.from && one.to == other.to) || (one.from == other.to && one.to == other.from);
}

static bool failed_both_ways(const Scene *scene, Pair pair)
{
    return status_is_dead(map_status(scene->map, pair.to, pair.from));
}

/* The latest probe of the pair since the last pass of any soak. The other direction counts only if it has
 * failed too: a GPU may be able to send and not to receive. */
static Status retried(const Scene *scene, Pair pair)
{
    const Run *run = scene->run;
    for (size_t i = run->observation_count; i-- > 0 && run->observations[i].occasion == OBSERVED_ALONE;) {
        const Observation *seen = &run->observations[i];
        if (seen->map == scene->index && joins(seen->pair, pair) &&
            (seen->pair.from == pair.from || status_is_dead(seen->status) || failed_both_ways(scene, pair)))
            return seen->status;
    }
    return STATUS_UNMEASURED;
}

static void ask_for_retries(const Scene *scene, const Incidents *incidents, Findings *findings)
{
    size_t first = findings->probe_count, stride = incidents->count / MOST_RETRIES + 1;
    for (size_t i = 0; i < incidents->count; i += stride) {
        Pair pair = incidents->items[i].pair;
        bool known = retried(scene, pair) != STATUS_UNMEASURED;
        for (size_t asked = first; asked < findings->probe_count; asked++)
            known |= joins(findings->probes[asked].pair, pair);
        if (!known)
            findings_add_probe(findings, (Probe){scene->index, pair, findings->probe_count > first});
    }
}

/* Moves the incidents whose pairs work again to the list that it returns. */
static Incidents take_recovered(const Scene *scene, Incidents *incidents)
{
    long votes = 0;
    for (size_t i = 0; i < incidents->count; i++) {
        Status status = retried(scene, incidents->items[i].pair);
        votes += status == STATUS_OK ? 1 : status_is_dead(status) ? -1 : 0;
    }
    Incidents recovered = {0};
    size_t kept = 0;
    for (size_t i = 0; i < incidents->count; i++) {
        Status status = retried(scene, incidents->items[i].pair);
        if (status == STATUS_UNMEASURED ? votes > 0 : !status_is_dead(status))
            incidents_add(&recovered, incidents->items[i]);
        else
            incidents->items[kept++] = incidents->items[i];
    }
    incidents->count = kept;
    return recovered;
}

static bool failed_again(const Scene *scene, const Culprit *culprit)
{
    for (size_t i = 0; i < culprit->incidents.count; i++)
        if (status_is_dead(retried(scene, culprit->incidents.items[i].pair)))
            return true;
    return false;
}

static void find_dead(const Scene *scene, Findings *findings)
{
    Incidents incidents = incidents_of_failure(scene, true);
    set_aside_last_turns(scene, &incidents);
    set_aside_unconnected(scene, &incidents, findings);
    if (!incidents.count) {
        free(incidents.items);
        return;
    }
    Culprits adapters = {0};
    bool unsettled = find_dead_adapters(scene, &incidents, &adapters, findings);
    charges_bring(scene, adapters, CHARGE_DEAD, NULL, findings);
    if (!unsettled)
        ask_for_retries(scene, &incidents, findings);
    Incidents recovered = take_recovered(scene, &incidents);
    /* Where probes never came, as in a run that was killed, adapters are judged by their failures alone. */
    charges_bring(scene, blame(scene, incidents, (BlameRules){unsettled, true}), CHARGE_DEAD, failed_again,
                  findings);
    charges_bring(scene, blame(scene, recovered, (BlameRules){true, true}), CHARGE_DROPPED_OUT, NULL,
                  findings);
}

/* Nine in ten of all pairs is no one part's doing. */
static bool is_everywhere(const Scene *scene, const Incidents *incidents)
{
    const Map *map = scene->map;
    size_t sound = 0;
    for (uint32_t from = 0; from < map_side(map); from++)
        for (uint32_t to = 0; to < map_side(map); to++)
            sound += map_status(map, from, to) == STATUS_OK && scene_crosses_network(scene, (Pair){from, to});
    return scene->run->host_count > 2 && 9 * sound <= incidents->count;
}

static void find_corrupt(const Scene *scene, Findings *findings)
{
    Incidents incidents = incidents_of_failure(scene, false);
    if (!incidents.count)
        return;
    Culprits rail = {0};
    if (is_everywhere(scene, &incidents))
        culprits_add(&rail, scene, (Culprit){KIND_RAIL}, &incidents);
    charges_bring(scene, rail, CHARGE_CORRUPT, NULL, findings);
    charges_bring(scene, blame(scene, incidents, (BlameRules){true, false}), CHARGE_CORRUPT, NULL, findings);
}

void find_failures(const Inquiry *inquiry, Findings *findings)
{
    find_silence(inquiry, findings);
    for (size_t map = 0; map < inquiry->run->map_count; map++) {
        if (!map_has_incidents(inquiry->run, map))
            continue;
        Scene scene = scene_open(inquiry, map);
        find_dead(&scene, findings);
        find_corrupt(&scene, findings);
        scene_close(&scene);
    }
}
