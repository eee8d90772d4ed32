#include "diagnose/failures/blame.h"

#include "base/alloc.h"
#include "topology/names.h"

#include <stdlib.h>

/* Fewer pairs than this may be as many separate faults, and are no reason to accuse what they share. */
enum { PAIRS_FOR_A_SHARED_PART = 4, MOST_SHARED_PARTS = 256, MOST_PARTS_OF_A_FLOW = 2 * ROUTE_MOST_LINKS };

static size_t add_cables(const Scene *scene, uint32_t from, uint32_t to, uint32_t *cables, size_t count)
{
    LinkId route[ROUTE_MOST_LINKS];
    size_t length = topology_trace(scene->topology, scene->links[from], scene->links[to], route);
    for (size_t hop = 1; hop + 1 < length; hop++) {
        size_t at = 0;
        while (at < count && cables[at] != route[hop] / 2)
            at++;
        cables[at] = route[hop] / 2;
        count += at == count;
    }
    return count;
}

/* Lists the parts of one kind that the pair depends on. */
static size_t parts_of(const Scene *scene, PartKind kind, Pair pair, bool return_path, uint32_t *parts)
{
    bool network = scene_crosses_network(scene, pair);
    if (kind == KIND_RAIL) {
        parts[0] = 0;
        return network;
    }
    if (kind == KIND_HOST || kind == KIND_ENDPOINT) {
        parts[0] = network ? scene->adapters[pair.from] : pair.from;
        parts[1] = network ? scene->adapters[pair.to] : pair.to;
        return network == (kind == KIND_ENDPOINT) ? 2 : 0;
    }
    parts[0] = scene_leaf(scene, pair.from);
    parts[1] = scene_leaf(scene, pair.to);
    if (!network || parts[0] == NO_NODE || parts[1] == NO_NODE)
        return 0;
    if (kind == KIND_SWITCH)
        return parts[0] == parts[1] ? 1 : 2;
    size_t count = scene->topology->routed ? add_cables(scene, pair.from, pair.to, parts, 0) : 0;
    return return_path && count ? add_cables(scene, pair.to, pair.from, parts, count) : count;
}

static bool explains(const Scene *scene, const Culprit *culprit, Pair pair)
{
    uint32_t parts[MOST_PARTS_OF_A_FLOW];
    for (size_t i = parts_of(scene, culprit->kind, pair, true, parts); i-- > 0;)
        if (parts[i] == culprit->part)
            return true;
    return false;
}

void culprits_add(Culprits *culprits, const Scene *scene, Culprit culprit, Incidents *unexplained)
{
    size_t kept = 0;
    for (size_t i = 0; i < unexplained->count; i++) {
        if (explains(scene, &culprit, unexplained->items[i].pair))
            incidents_add(&culprit.incidents, unexplained->items[i]);
        else
            unexplained->items[kept++] = unexplained->items[i];
    }
    unexplained->count = kept;
    *APPEND(culprits->items, culprits->count) = culprit;
}

/* The two ends, whichever sent: adapters across the network, members inside a host. */
static Pair ends_of(const Scene *scene, Pair pair)
{
    if (scene_crosses_network(scene, pair))
        pair = (Pair){scene->adapters[pair.from], scene->adapters[pair.to]};
    return pair.from < pair.to ? pair : (Pair){pair.to, pair.from};
}

static bool same_pair(Pair one, Pair other)
{
    return one.from == other.from && one.to == other.to;
}

/* What one part would explain. */
typedef struct {
    size_t incidents, pair_count;
    Pair pairs[PAIRS_FOR_A_SHARED_PART]; /* the first distinct ones */
    bool without[2];                     /* some pair lacks the first pair's one end, its other end */
    bool under_own_leaf;                 /* some incident involved no uplink, or may not have */
} Tally;

static void count_in(Tally *tally, const Scene *scene, Pair pair)
{
    Pair ends = ends_of(scene, pair);
    size_t at = 0;
    while (at < tally->pair_count && !same_pair(tally->pairs[at], ends))
        at++;
    if (at == tally->pair_count && at < PAIRS_FOR_A_SHARED_PART)
        tally->pairs[tally->pair_count++] = ends;
    tally->incidents++;
    tally->without[0] |= ends.from != tally->pairs[0].from && ends.to != tally->pairs[0].from;
    tally->without[1] |= ends.from != tally->pairs[0].to && ends.to != tally->pairs[0].to;
    tally->under_own_leaf |= scene_leaf(scene, pair.from) == scene_leaf(scene, pair.to);
}

typedef struct {
    const Scene *scene;
    BlameRules rules;
    Incidents unexplained;
    Culprits culprits;
} Trial;

static size_t weight(const Tally *tally, PartKind kind, bool only_under_own_leaf)
{
    bool plausible =
        kind == KIND_ENDPOINT || kind == KIND_HOST
            ? tally->pair_count >= 2 && (tally->under_own_leaf || !only_under_own_leaf)
            : tally->pair_count >= PAIRS_FOR_A_SHARED_PART && tally->without[0] && tally->without[1];
    return plausible ? tally->incidents : 0;
}

static char *shared_part_name(const Topology *topology, PartKind kind, uint32_t part)
{
    return kind == KIND_SWITCH ? node_part(topology, part) : cable_label(topology, &topology->cables[part]);
}

/* The part of this kind that explains the most. Sets `most` to 0 if none is plausible. */
static Culprit best_of_kind(const Trial *trial, PartKind kind, bool only_under_own_leaf, size_t *most)
{
    const Scene *scene = trial->scene;
    bool shared = kind == KIND_SWITCH || kind == KIND_CABLE;
    size_t count = !shared               ? map_side(scene->map)
                   : kind == KIND_SWITCH ? scene->topology->node_count
                                         : scene->topology->cable_count;
    Tally *tallies = xcalloc(count, sizeof *tallies);
    for (size_t i = 0; i < trial->unexplained.count; i++) {
        Pair pair = trial->unexplained.items[i].pair;
        uint32_t parts[MOST_PARTS_OF_A_FLOW];
        for (size_t at = parts_of(scene, kind, pair, trial->rules.return_path, parts); at-- > 0;)
            count_in(&tallies[parts[at]], scene, pair);
    }
    Culprit best = {kind};
    *most = 0;
    for (uint32_t part = 0; part < count; part++) {
        size_t explained = weight(&tallies[part], kind, only_under_own_leaf);
        if (explained > *most) {
            *most = explained;
            best.part = part;
            strings_free(&best.alternatives);
        } else if (shared && explained && explained == *most) {
            strings_take(&best.alternatives, shared_part_name(scene->topology, kind, part));
        }
    }
    free(tallies);
    return best;
}

static bool may_go_on(const Trial *trial)
{
    return trial->unexplained.count && trial->culprits.count < MOST_SHARED_PARTS;
}

static void blame_members(Trial *trial, PartKind kind, bool only_under_own_leaf)
{
    for (size_t explained; may_go_on(trial);) {
        Culprit best = best_of_kind(trial, kind, only_under_own_leaf, &explained);
        if (!explained)
            return;
        culprits_add(&trial->culprits, trial->scene, best, &trial->unexplained);
    }
}

static void blame_fabric(Trial *trial)
{
    for (size_t by_cable, by_leaf; may_go_on(trial);) {
        Culprit cable = best_of_kind(trial, KIND_CABLE, false, &by_cable);
        Culprit leaf = best_of_kind(trial, KIND_SWITCH, false, &by_leaf);
        if (!by_cable && !by_leaf)
            return;
        strings_free(by_cable >= by_leaf ? &leaf.alternatives : &cable.alternatives);
        culprits_add(&trial->culprits, trial->scene, by_cable >= by_leaf ? cable : leaf, &trial->unexplained);
    }
}

static int by_ends(const void *one, const void *other, void *scene)
{
    Pair a = ends_of(scene, ((const Incident *)one)->pair),
         b = ends_of(scene, ((const Incident *)other)->pair);
    return a.from != b.from ? (int)a.from - (int)b.from : (int)a.to - (int)b.to;
}

static void blame_pairs(Trial *trial)
{
    Incident *items = trial->unexplained.items;
    Culprits *culprits = &trial->culprits;
    if (items)
        qsort_r(items, trial->unexplained.count, sizeof *items, by_ends, (void *)trial->scene);
    for (size_t i = 0; items && i < trial->unexplained.count; i++) {
        if (i == 0 || by_ends(&items[i - 1], &items[i], (void *)trial->scene))
            *APPEND(culprits->items, culprits->count) = (Culprit){KIND_PAIR};
        incidents_add(&culprits->items[culprits->count - 1].incidents, items[i]);
    }
    free(items);
}

/* An adapter that fails with its leaf's other hosts is at fault itself. One that fails only through the
 * uplinks may merely be behind the faulty part, so the fabric is tried first. */
Culprits blame(const Scene *scene, Incidents incidents, BlameRules rules)
{
    Trial trial = {scene, rules, incidents};
    blame_members(&trial, KIND_HOST, false);
    if (rules.adapters)
        blame_members(&trial, KIND_ENDPOINT, true);
    if (scene->topology)
        blame_fabric(&trial);
    if (rules.adapters)
        blame_members(&trial, KIND_ENDPOINT, false);
    blame_pairs(&trial);
    return trial.culprits;
}

void culprits_free(Culprits *culprits)
{
    for (size_t i = 0; i < culprits->count; i++) {
        free(culprits->items[i].incidents.items);
        strings_free(&culprits->items[i].alternatives);
    }
    free(culprits->items);
}
