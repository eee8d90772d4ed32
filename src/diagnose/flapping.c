#include "diagnose/flapping.h"

#include "base/alloc.h"
#include "base/stats.h"
#include "diagnose/charges.h"

#include <stdlib.h>

enum { FEWEST_DIPS = 4, TIMES_THE_BACKGROUND = 4 };

/* A pair that never reaches this part of its ends' best shares a link, and the shares vary by themselves. */
#define UNCONTENDED 0.85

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
    for (const Observation *seen = run->observations; seen < run->observations + run->observation_count;
         seen++) {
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

/* Dips a pair among the members that had the fewest: what other traffic, or the hosts' own work, causes. */
static double background(const Scene *scene, const Incidents *dips)
{
    size_t side = map_side(scene->map), quiet = 0, among_quiet = 0;
    double *counts = xcalloc(side, sizeof *counts);
    for (size_t i = 0; i < dips->count; i++) {
        counts[dips->items[i].pair.from]++;
        counts[dips->items[i].pair.to]++;
    }
    double *sorted = xmemdup(counts, side * sizeof *counts), most = stats_quantile(sorted, side, 0.6);
    for (size_t member = 0; member < side; member++)
        quiet += counts[member] <= most;
    for (size_t i = 0; i < dips->count; i++)
        among_quiet += counts[dips->items[i].pair.from] <= most && counts[dips->items[i].pair.to] <= most;
    free(sorted);
    free(counts);
    return side > 2 && quiet > 1 ? (double)among_quiet / (double)(quiet * (quiet - 1)) : 0;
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

/* Empties the culprits that do not stand out, and returns how many dips those had. */
static size_t acquit_noise(const Scene *scene, Culprits *culprits, double dips_a_pair)
{
    size_t acquitted = 0;
    for (Culprit *culprit = culprits->items; culprit < culprits->items + culprits->count; culprit++) {
        if ((double)culprit->incidents.count >=
            FEWEST_DIPS + TIMES_THE_BACKGROUND * dips_a_pair * pairs_through(scene, culprit))
            continue;
        acquitted += culprit->incidents.count;
        culprit->incidents.count = 0;
    }
    return acquitted;
}

static void drop_slow_findings_of_flapping_parts(Findings *findings)
{
    for (size_t slow = findings->count; slow-- > 0;) {
        bool flaps = false;
        for (size_t i = 0; i < findings->count; i++)
            flaps |= findings->items[i].problem == PROBLEM_FLAPPING &&
                     findings_same_part(&findings->items[i], &findings->items[slow]);
        if (flaps && findings->items[slow].problem == PROBLEM_SLOW)
            findings_remove(findings, slow);
    }
}

void find_flapping(const Inquiry *inquiry, Findings *findings)
{
    json_int_t passes = json_integer_value(json_object_get(inquiry->run->extras, "passes"));
    size_t unexplained = 0;
    for (size_t map = 0; inquiry->run->observation_count && map < inquiry->run->map_count; map++) {
        Scene scene = scene_open(inquiry, map);
        Incidents dips = find_dips(&scene);
        double dips_a_pair = background(&scene, &dips);
        Culprits culprits = blame(&scene, dips, (BlameRules){true, false});
        unexplained += acquit_noise(&scene, &culprits, dips_a_pair);
        charges_bring(&scene, culprits, CHARGE_RATE_FLAPS, NULL, findings);
        scene_close(&scene);
    }
    drop_slow_findings_of_flapping_parts(findings);
    if (passes)
        findings_add_note(findings, "soak", "The soak made %lld whole pass%s.", (long long)passes,
                          passes == 1 ? "" : "es");
    if (unexplained)
        findings_add_note(
            findings, "soak-noise",
            "%zu dip%s in the soak pointed to no one part, as other traffic or busy hosts would.",
            unexplained, text_plural(unexplained));
}
