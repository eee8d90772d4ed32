#include "diagnose/failures/flapping.h"

#include "base/alloc.h"
#include "base/each.h"

#include "diagnose/failures/charges.h"

#include <stdlib.h>

enum { FEWEST_DIPS = 5, TIMES_THE_BACKGROUND = 4 };

/* A pair that never reaches this part of its ends' best shares a link, and the shares vary by themselves. */
#define UNCONTENDED 0.85
/* Of the partners that an adapter's dips would reach if its own link caused them. */
#define FEW_PARTNERS 0.67

static double best_rate_of(const Scene *scene, uint32_t member, double *known)
{
    const Map *map = scene->map;
    if (known[member] > 0)
        return known[member];
    for (uint32_t other = 0; other < map_side(map); other++)
        if (scene_crosses_network(scene, (Pair){member, other}))
            known[member] = fmax(known[member],
                                 fmax(map_bandwidth(map, member, other), map_bandwidth(map, other, member)));
    return known[member];
}

/* A soak keeps what differs from the map. Where the map's own value was the low one, that is a single dip,
 * however many passes differ from it. */
static Incidents find_dips(const Scene *scene)
{
    const Run *run = scene->run;
    Incidents dips = {0};
    json_t *low_at_first = json_object();
    double *best = xcalloc(map_side(scene->map), sizeof *best);
    FOR_EACH (const Observation, seen, run->observations, run->observation_count) {
        if (seen->map != scene->index || seen->occasion != OBSERVED_IN_SOAK || seen->status != STATUS_OK)
            continue;
        double first = map_bandwidth(scene->map, seen->pair.from, seen->pair.to), now = seen->bandwidth;
        double reach =
            fmin(best_rate_of(scene, seen->pair.from, best), best_rate_of(scene, seen->pair.to, best));
        char key[32];
        snprintf(key, sizeof key, "%u %u", seen->pair.from, seen->pair.to);
        if (!(first > 0 && now > 0) || fmax(first, now) < UNCONTENDED * reach ||
            (now > first && json_object_get(low_at_first, key)))
            continue;
        if (now > first)
            json_object_set_new(low_at_first, key, json_true());
        incidents_add(&dips, (Incident){seen->pair, now < first ? seen->seconds : NAN,
                                        fmin(first, now) / fmax(first, now)});
    }
    free(best);
    json_decref(low_at_first);
    return dips;
}

static double pairs_through(const Scene *scene, const Culprit *culprit)
{
    double side = (double)map_side(scene->map), members = 0;
    if (culprit->kind == KIND_PAIR)
        return 2;
    for (uint32_t member = 0; member < map_side(scene->map); member++)
        members += culprit->kind == KIND_SWITCH ? scene_leaf(scene, member) == culprit->part
                                                : scene->adapters[member] == culprit->part;
    return culprit->kind == KIND_CABLE ? 2 * side : 2 * members * (side - members);
}

/* Empties the culprits that do not stand out from the dips that remain beside them, which other traffic or
 * the hosts' own work can cause. Returns how many those are. Each kind of culprit comes strongest first. */
static size_t acquit_noise(const Scene *scene, Culprits *culprits, size_t dips)
{
    double side = (double)map_side(scene->map), pairs_left = side * (side - 1);
    size_t guilty = 0, noise = dips;
    for (size_t i = 0; i < culprits->count && pairs_left > 0; i++) {
        size_t own = culprits->items[i].incidents.count;
        double pairs = pairs_through(scene, &culprits->items[i]);
        dips -= own;
        pairs_left -= pairs;
        double by_chance = pairs * (double)dips / fmax(pairs_left, 1);
        if ((double)own >= FEWEST_DIPS + TIMES_THE_BACKGROUND * by_chance && (i == 0 || pairs_left >= side)) {
            guilty = i + 1;
            noise = dips;
        }
    }
    for (size_t i = 0; i < culprits->count; i++) {
        if (i < guilty && culprits->items[i].incidents.count < FEWEST_DIPS)
            noise += culprits->items[i].incidents.count;
        if (i >= guilty || culprits->items[i].incidents.count < FEWEST_DIPS)
            culprits->items[i].incidents.count = 0;
    }
    return noise;
}

/* A link that flaps does so with whichever partner it has at the time. */
static bool keeps_to_few_partners(const Scene *scene, const Culprit *adapter)
{
    const Map *map = scene->map;
    bool *met = xcalloc(map_side(map), sizeof *met);
    for (size_t i = 0; i < adapter->incidents.count; i++) {
        Pair pair = adapter->incidents.items[i].pair;
        met[scene->adapters[pair.from] == adapter->part ? pair.to : pair.from] = true;
    }
    double partners = 0, partners_met = 0;
    for (uint32_t other = 0; other < map_side(map); other++) {
        partners += map_status(map, other, adapter->part) == STATUS_OK &&
                    scene_crosses_network(scene, (Pair){other, adapter->part});
        partners_met += met[other];
    }
    free(met);
    return partners_met < FEW_PARTNERS * partners * -expm1(-(double)adapter->incidents.count / partners);
}

/* Switches forward by destination, so a cable between them shows in several adapters, each with the same
 * partners every time. */
static bool lie_behind_one_cable(const Scene *scene, const Culprits *culprits)
{
    size_t adapters = 0;
    bool any_keeps_to_few = false;
    for (size_t i = 0; i < culprits->count; i++) {
        const Culprit *culprit = &culprits->items[i];
        if (culprit->kind == KIND_ENDPOINT && culprit->incidents.count) {
            adapters++;
            any_keeps_to_few |= keeps_to_few_partners(scene, culprit);
        }
    }
    return adapters > 1 && any_keeps_to_few;
}

/* Returns how many dips point to no part. */
static size_t judge_dips(const Scene *scene, bool may_blame_adapters, Findings *findings)
{
    Incidents dips = find_dips(scene);
    Culprits culprits = blame(scene, dips, (BlameRules){may_blame_adapters, false});
    size_t unexplained = acquit_noise(scene, &culprits, dips.count);
    if (!scene->topology && lie_behind_one_cable(scene, &culprits)) {
        culprits_free(&culprits);
        findings_add_note(
            findings, "suspect",
            "In the soak several hosts slowed down again and again, each with only some partners, "
            "as behind a cable between switches that flaps. --topology and --routes may name it.");
        return judge_dips(scene, false, findings);
    }
    charges_bring(scene, culprits, CHARGE_RATE_FLAPS, NULL, findings);
    return unexplained;
}

/* A part that flaps was slow or dead at times. One that was still dead when it was tried again is dead. */
static bool supersedes(const Finding *one, const Finding *other)
{
    if (one->problem == PROBLEM_FLAPPING)
        return other->problem == PROBLEM_SLOW || (other->problem == PROBLEM_DEAD && !other->confirmed);
    return one->problem == PROBLEM_DEAD && one->confirmed && other->problem == PROBLEM_FLAPPING;
}

static void keep_one_finding_a_part(Findings *findings)
{
    for (size_t other = findings->count; other-- > 0;) {
        bool superseded = false;
        for (size_t i = 0; i < findings->count; i++)
            superseded |= supersedes(&findings->items[i], &findings->items[other]) &&
                          findings_same_part(&findings->items[i], &findings->items[other]);
        if (superseded)
            findings_remove(findings, other);
    }
}

void find_flapping(const Inquiry *inquiry, Findings *findings)
{
    json_int_t passes = json_integer_value(json_object_get(inquiry->run->extras, "passes"));
    size_t unexplained = 0;
    for (size_t map = 0; inquiry->run->observation_count && map < inquiry->run->map_count; map++) {
        if (!map_has_incidents(inquiry->run, map))
            continue;
        Scene scene = scene_open(inquiry, map);
        unexplained += judge_dips(&scene, true, findings);
        scene_close(&scene);
    }
    keep_one_finding_a_part(findings);
    if (passes)
        findings_add_note(findings, "soak", "The soak made %lld whole pass%s.", (long long)passes,
                          passes == 1 ? "" : "es");
    if (unexplained)
        findings_add_note(
            findings, "soak-noise",
            "%zu dip%s in the soak pointed to no one part, as other traffic or busy hosts would.",
            unexplained, text_plural(unexplained));
}
