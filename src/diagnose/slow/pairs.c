#include "diagnose/slow/pairs.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/units.h"
#include "diagnose/slow/part_names.h"

#include <stdlib.h>

enum { MOST_OUTLIERS = 32, DOUBTFUL_PROBES = 4, MOST_SEPARATE = 4 };

/* An outlier lies this far below all other unexplained values. One value can be a hiccup, so without a probe
 * it takes both directions, or a far deeper fall. */
#define APART 0.6
#define FAR_APART 0.15

typedef struct {
    Stray stray;
    Retest again;
    bool evident;
} Suspect;

static bool is_excused(const void *islands, const Stray *stray)
{
    return stray->brief || islands_explain(islands, stray->from, stray->to, stray->ratio);
}

static bool same_ends(const Stray *one, const Stray *other)
{
    return (one->from == other->from && one->to == other->to) ||
           (one->from == other->to && one->to == other->from);
}

static double ratio_at(const Study *study, const Residue *residue, size_t at)
{
    return at < residue->stray_count ? residue->strays[at].ratio : study->capacities.enough;
}

/* How many of the slowest strays lie below a gap. */
static size_t count_outliers(const Study *study, const Residue *residue)
{
    size_t count = 0;
    for (size_t i = 0; i < residue->stray_count && i < MOST_OUTLIERS; i++)
        if (residue->strays[i].ratio < APART * ratio_at(study, residue, i + 1))
            count = i + 1;
    return count;
}

/* Strays between other ends that are about as slow: they probably share a part that the topology does not
 * show. */
static size_t count_alike(const Study *study, const Residue *residue, const Stray *stray)
{
    size_t count = 0;
    FOR_EACH (const Stray, other, residue->strays, residue->stray_count)
        count += !same_ends(stray, other) && capacities_alike(&study->capacities, stray->ratio, other->ratio);
    return count;
}

static bool is_evident(const Study *study, const Residue *residue, size_t at, size_t outliers)
{
    const Stray *stray = &residue->strays[at];
    if (at >= outliers || !stray->isolated ||
        (!study->routes_hold && count_alike(study, residue, stray) > MOST_SEPARATE))
        return false;
    /* A hiccup can come on top of contention. */
    double others = fmin(ratio_at(study, residue, outliers), stray->unshared ? 1 : residue->lowest_crowded);
    for (size_t i = 0; i < outliers; i++)
        if (residue->strays[i].from == stray->to && residue->strays[i].to == stray->from)
            return stray->ratio < APART * others;
    return stray->ratio < FAR_APART * others;
}

static void add_path_parts(const Study *study, const Stray *stray, Finding *finding)
{
    const Layout *layout = &study->layout;
    uint32_t leaves[] = {layout->adapters[stray->from].leaf, layout->adapters[stray->to].leaf};
    for (int end = 0; end < 2 && !study->routes_hold && leaves[0] != leaves[1]; end++)
        if (leaves[end] != NOWHERE)
            branch_add_parts(study, leaves[end], &finding->alternatives);
}

static void accuse(Study *study, const Residue *residue, const Suspect *suspect, size_t alike)
{
    const Stray *stray = &suspect->stray;
    bool flaps = suspect->again.outcome == OUTCOME_FLAPPING,
         confirmed = suspect->again.outcome != OUTCOME_OPEN;
    double ratio = confirmed ? suspect->again.slowest / suspect->again.healthy : stray->ratio;
    bool both = false;
    FOR_EACH (const Stray, other, residue->strays, residue->stray_count)
        both |= other->from == stray->to && other->to == stray->from && APART * other->ratio < ratio;
    Finding finding = {KIND_PAIR, .problem = flaps ? PROBLEM_FLAPPING : PROBLEM_SLOW,
                       .direction = both ? DIRECTION_BOTH : DIRECTION_SEND, .ratio = ratio,
                       .confirmed = confirmed};
    part_add_label(study, stray->from, &finding.parts);
    part_add_label(study, stray->to, &finding.parts);
    add_path_parts(study, stray, &finding);
    study_mark_path(study, &finding, stray->from, stray->to);
    if (both)
        study_mark_path(study, &finding, stray->to, stray->from);
    char *again = retest_sentence(&suspect->again);
    char *others = xformat(" It probably shares a cable between switches with %zu other pair%s as slow.",
                           alike, text_plural(alike));
    finding.summary = xformat("The path %s %s %s %s carries %s of the usual rate%s",
                              both ? "between" : "from", finding.parts.items[0], both ? "and" : "to",
                              finding.parts.items[1], format_share(ratio).text, flaps ? ", on and off" : "");
    finding.evidence =
        xformat("Both ends reach their full rate with other partners, and contention cannot explain it.%s%s",
                again, alike ? others : "");
    finding.action = xstrdup(
        study->routes_hold
            ? "Trace the route between the two, and check the switches on it and both hosts' settings for "
              "each other."
            : "Trace the route between the two and check the links on it, or give --topology and --routes.");
    findings_add(study->findings, finding);
    free(again);
    free(others);
}

static void note_outliers(const Study *study, const Stray *slowest, size_t count)
{
    char *from = study_adapter_part(study, slowest->from), *to = study_adapter_part(study, slowest->to);
    findings_add_note(
        study->findings, "suspect",
        "%zu pair%s far slower than contention explains, down to %s of the usual rate from %s to %s. "
        "That is too little to name a part: a live run measures such pairs again%s.",
        count, count == 1 ? " is" : "s are", format_share(slowest->ratio).text, from, to,
        study->routes_hold ? "" : ", and --topology with --routes shows what they share");
    free(from);
    free(to);
}

static size_t list_suspects(Study *study, const Residue *residue, size_t outliers, Suspect *suspects)
{
    size_t count = 0, doubtful = 0;
    double slow = capacities_clearly_slow(&study->capacities);
    for (size_t i = 0; i < residue->stray_count && i < MOST_OUTLIERS; i++) {
        bool evident = is_evident(study, residue, i, outliers);
        if (evident || (residue->strays[i].ratio < slow && doubtful++ < DOUBTFUL_PROBES))
            suspects[count++] = (Suspect){residue->strays[i], .evident = evident};
    }
    /* That contention explains the rest is an assumption, which two probes put to the test. */
    FOR_EACH (const Stray, crowded, residue->worst_crowded, 2)
        if (crowded->ratio > 0 && crowded->ratio < slow && !doubtful)
            suspects[count++] = (Suspect){*crowded};
    return count;
}

void find_slow_pairs(Study *study, Residue *residue, const Islands *islands)
{
    residue_drop_strays(residue, is_excused, islands);
    Suspect suspects[MOST_OUTLIERS + COUNT_OF(residue->worst_crowded)];
    size_t outliers = count_outliers(study, residue),
           count = list_suspects(study, residue, outliers, suspects);
    size_t accused = 0, unjudged = outliers;
    bool shared_cause = false;
    for (size_t i = 0; i < count; i++) {
        Suspect suspect = suspects[i];
        const Stray *stray = &suspect.stray;
        bool covered = shared_cause || is_excused(islands, stray);
        for (size_t j = 0; j < accused; j++)
            covered |= same_ends(stray, &suspects[j].stray);
        if (covered)
            continue;
        suspect.again = retest(study, (Trial){stray->from, stray->to, stray->isolated ? stray->ratio : 0},
                               suspect.evident ? (Proof){1, 2} : PROOF_OF_DOUBTFUL);
        study->cleared += suspect.again.outcome == OUTCOME_FAST;
        unjudged = suspect.again.fast ? 0 : unjudged;
        if (suspect.again.outcome == OUTCOME_FAST ||
            (suspect.again.outcome == OUTCOME_OPEN && (!suspect.evident || suspect.again.fast)))
            continue;
        size_t alike = suspect.evident ? 0 : count_alike(study, residue, stray);
        shared_cause = !suspect.evident && !study->routes_hold;
        accuse(study, residue, &suspect, alike);
        suspects[accused++] = suspect;
    }
    if (unjudged && !accused &&
        (residue->strays->unshared || residue->strays->ratio < APART * residue->lowest_crowded ||
         outliers > MOST_SEPARATE))
        note_outliers(study, residue->strays, unjudged);
}
