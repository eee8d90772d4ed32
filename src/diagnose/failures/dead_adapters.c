#include "diagnose/failures/dead_adapters.h"

#include "base/alloc.h"
#include "base/each.h"

#include <stdlib.h>

/* One could have died itself since. */
enum { WITNESSES = 2, FEWEST_DEAD_FOR_A_RAIL = 3 };

typedef struct {
    uint32_t failures;
    Direction failed; /* a GPU may fail in only one, and must then be heard in that one */
    bool suspect;     /* it failed at least as often as the other end of one of its failures */
    bool worked;      /* in the map, across the network */
    bool works;       /* in some probe */
    bool dead;
    uint32_t refusals, refused_by[WITNESSES]; /* witnesses that it has failed with since */
} Adapter;

typedef struct {
    const Scene *scene;
    Adapter *adapters; /* by their first member */
} Hearing;

static Adapter *adapter_of(const Hearing *hearing, uint32_t member)
{
    return &hearing->adapters[hearing->scene->adapters[member]];
}

static void count_failures(const Hearing *hearing, const Incidents *incidents)
{
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < incidents->count; i++) {
            Pair pair = incidents->items[i].pair;
            if (!scene_crosses_network(hearing->scene, pair))
                continue;
            Adapter *from = adapter_of(hearing, pair.from), *to = adapter_of(hearing, pair.to);
            from->failures += pass == 0;
            to->failures += pass == 0;
            from->failed |= DIRECTION_SEND;
            to->failed |= DIRECTION_RECEIVE;
            from->suspect |= pass == 1 && from->failures >= to->failures;
            to->suspect |= pass == 1 && to->failures >= from->failures;
        }
    }
}

static void find_working(const Hearing *hearing)
{
    const Map *map = hearing->scene->map;
    for (uint32_t from = 0; from < map_side(map); from++)
        for (uint32_t to = 0; to < map_side(map); to++)
            if (status_arrived(map_status(map, from, to)) &&
                scene_crosses_network(hearing->scene, (Pair){from, to}))
                adapter_of(hearing, from)->worked = adapter_of(hearing, to)->worked = true;
}

/* A failure with a witness says something of the suspect: the witness is no worse, and the path between them
 * has worked, if any of the suspect's has. */
static bool can_witness(const Hearing *hearing, uint32_t witness, uint32_t member)
{
    const Map *map = hearing->scene->map;
    const Adapter *suspect = adapter_of(hearing, member), *other = adapter_of(hearing, witness);
    return other->worked && other->failures <= suspect->failures &&
           scene_crosses_network(hearing->scene, (Pair){member, witness}) &&
           (!suspect->worked || status_arrived(map_status(map, member, witness)) ||
            status_arrived(map_status(map, witness, member)));
}

static bool has_refused(const Adapter *suspect, uint32_t witness)
{
    for (uint32_t i = 0; i < suspect->refusals; i++)
        if (suspect->refused_by[i] == witness)
            return true;
    return false;
}

static void hear(const Hearing *hearing, uint32_t member, uint32_t witness, Status status)
{
    Adapter *suspect = adapter_of(hearing, member);
    witness = status_arrived(status) || can_witness(hearing, witness, member)
                  ? hearing->scene->adapters[witness]
                  : ANY_MEMBER;
    if (witness == ANY_MEMBER)
        return;
    suspect->works |= status_arrived(status);
    if (!status_arrived(status) && suspect->refusals < WITNESSES && !has_refused(suspect, witness))
        suspect->refused_by[suspect->refusals++] = witness;
}

static void hear_probes(const Hearing *hearing)
{
    const Run *run = hearing->scene->run;
    FOR_EACH (const Observation, seen, run->observations, run->observation_count) {
        if (seen->map != hearing->scene->index || seen->occasion != OBSERVED_ALONE ||
            !scene_crosses_network(hearing->scene, seen->pair))
            continue;
        if (adapter_of(hearing, seen->pair.from)->failed & DIRECTION_SEND)
            hear(hearing, seen->pair.from, seen->pair.to, seen->status);
        if (adapter_of(hearing, seen->pair.to)->failed & DIRECTION_RECEIVE)
            hear(hearing, seen->pair.to, seen->pair.from, seen->status);
    }
}

/* The best witness not yet heard, or ANY_MEMBER: one with few failures, under the same leaf, and near in
 * rank, so that many suspects have different witnesses and are heard at once. */
static uint32_t next_witness(const Hearing *hearing, uint32_t member, bool upwards, uint32_t taken)
{
    const Scene *scene = hearing->scene;
    uint32_t side = (uint32_t)map_side(scene->map), best = ANY_MEMBER;
    uint64_t least = UINT64_MAX;
    for (uint32_t step = 1; step < side; step++) {
        uint32_t witness = (member + (upwards ? step : side - step)) % side;
        uint64_t doubt = 2 * (uint64_t)adapter_of(hearing, witness)->failures +
                         (scene_leaf(scene, witness) != scene_leaf(scene, member));
        if (doubt < least && witness != taken && can_witness(hearing, witness, member) &&
            !has_refused(adapter_of(hearing, member), scene->adapters[witness])) {
            least = doubt;
            best = witness;
        }
    }
    return best;
}

/* Settles whether the suspect is dead, or asks for the probes that would. */
static void judge(const Hearing *hearing, uint32_t member, size_t first_probe, Findings *findings)
{
    Adapter *suspect = &hearing->adapters[member];
    uint32_t witness = next_witness(hearing, member, true, ANY_MEMBER);
    bool heard_all = suspect->refusals == WITNESSES || witness == ANY_MEMBER;
    suspect->dead = heard_all && suspect->refusals;
    if (heard_all)
        return;
    size_t map = hearing->scene->index;
    Pair first = suspect->failed & DIRECTION_SEND ? (Pair){member, witness} : (Pair){witness, member};
    findings_add_probe(findings, (Probe){map, first, findings->probe_count > first_probe});
    witness = suspect->refusals ? ANY_MEMBER : next_witness(hearing, member, false, witness);
    Pair second = suspect->failed & DIRECTION_RECEIVE ? (Pair){witness, member} : (Pair){member, witness};
    if (witness != ANY_MEMBER)
        findings_add_probe(findings, (Probe){map, second, true});
}

/* Counts the adapters, and those that are dead or never worked, under one leaf or with NO_NODE anywhere. */
static size_t count_adapters(const Hearing *hearing, uint32_t leaf, size_t *lost)
{
    const Scene *scene = hearing->scene;
    size_t count = *lost = 0;
    for (uint32_t member = 0; member < map_side(scene->map); member++) {
        const Adapter *adapter = &hearing->adapters[member];
        if (scene->adapters[member] != member || (leaf != NO_NODE && scene_leaf(scene, member) != leaf))
            continue;
        count += adapter->worked || adapter->failures;
        *lost += adapter->dead || (adapter->failures && !adapter->worked && !adapter->works);
    }
    return count;
}

static void name_culprits(const Hearing *hearing, Incidents *incidents, Culprits *culprits)
{
    const Scene *scene = hearing->scene;
    size_t lost, count = count_adapters(hearing, NO_NODE, &lost);
    if (lost >= FEWEST_DEAD_FOR_A_RAIL && 10 * lost >= 9 * count)
        culprits_add(culprits, scene, (Culprit){KIND_RAIL}, incidents);
    for (uint32_t member = 0; member < map_side(scene->map) && incidents->count; member++) {
        if (!hearing->adapters[member].dead)
            continue;
        uint32_t leaf = scene_leaf(scene, member);
        bool whole_leaf = leaf != NO_NODE && count_adapters(hearing, leaf, &lost) == lost && lost > 1;
        culprits_add(culprits, scene,
                     whole_leaf ? (Culprit){KIND_SWITCH, leaf} : (Culprit){KIND_ENDPOINT, member}, incidents);
    }
}

bool find_dead_adapters(const Scene *scene, Incidents *incidents, Culprits *culprits, Findings *findings)
{
    Hearing hearing = {scene, xcalloc(map_side(scene->map), sizeof(Adapter))};
    size_t first_probe = findings->probe_count;
    count_failures(&hearing, incidents);
    find_working(&hearing);
    hear_probes(&hearing);
    for (uint32_t member = 0; member < map_side(scene->map); member++)
        if (hearing.adapters[member].suspect && !hearing.adapters[member].works)
            judge(&hearing, member, first_probe, findings);
    name_culprits(&hearing, incidents, culprits);
    free(hearing.adapters);
    return findings->probe_count > first_probe;
}
