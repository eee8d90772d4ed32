#include "diagnose/slow/uneven.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/stats.h"
#include "base/units.h"
#include "diagnose/slow/link_findings.h"

#include <stdlib.h>

enum { FEWEST_STRAYS = 3, STRAYS_THAT_FLAP = 6, MOST_UNEVEN = 8 };

#define CHANCE_TO_SUSPECT 0.01
/* Where fewer of the other flows than this are slow, contention is no excuse. */
#define QUIET_FABRIC 0.05

typedef struct {
    uint32_t adapter;
    Direction direction;
    uint32_t link; /* the worse of the two */
    size_t strays;
    Stray typical;
} Suspect;

static Direction way_of(uint32_t adapter, const Stray *stray)
{
    return stray->from == adapter ? DIRECTION_SEND : stray->to == adapter ? DIRECTION_RECEIVE : 0;
}

static bool suspect_explains(const void *context, const Stray *stray)
{
    return way_of(((const Suspect *)context)->adapter, stray);
}

/* The adapter with the most strays, if it has far more than its share. */
static bool find_suspect(const Study *study, const Residue *residue, Suspect *suspect)
{
    uint32_t links = study->layout.first_trunk, worst = 0, *counts = xcalloc(links, sizeof *counts);
    FOR_EACH (const Stray, stray, residue->strays, residue->stray_count) {
        counts[sending_link(stray->from)]++;
        counts[receiving_link(stray->to)]++;
    }
    for (uint32_t link = 0; link < links; link++)
        if (counts[link] >= counts[link ^ 1] &&
            counts[link] + counts[link ^ 1] >= counts[worst] + counts[worst ^ 1])
            worst = link;
    double own = counts[worst], back = counts[worst ^ 1], both = own + back;
    free(counts);
    double usual = ((double)residue->stray_count - both) / study->layout.adapter_count * 2;
    if (both < FEWEST_STRAYS || both < 3 * usual ||
        pow(M_E * usual / both, both) * links / 2 > CHANCE_TO_SUSPECT)
        return false;
    *suspect =
        (Suspect){worst / 2, 3 * back > own ? DIRECTION_BOTH : link_direction(worst), worst, (size_t)both};
    /* A rate that changes in mid-window gives a value in between, so the lower third is the truer. */
    size_t skip = (size_t)own / 3;
    for (const Stray *stray = residue->strays; !suspect->typical.ratio; stray++)
        if (way_of(suspect->adapter, stray) == link_direction(worst) && !skip--)
            suspect->typical = *stray;
    return true;
}

static void accuse(Study *study, const Suspect *suspect, Problem problem, uint32_t spells,
                   const Retest *again)
{
    Finding finding =
        adapter_finding(study, suspect->adapter, problem, suspect->direction, suspect->typical.ratio);
    char *sentence = retest_sentence(again);
    finding.summary = xformat("%s %s at %s of the usual rate, %s", finding.parts.items[0],
                              direction_verb(suspect->direction), format_share(finding.ratio).text,
                              problem == PROBLEM_FLAPPING ? "on and off" : "since some time in the run");
    finding.evidence = xformat("It was slow in %zu pairs, in %u spell%s, and at full rate at other times.%s",
                               suspect->strays, spells, text_plural(spells), sentence);
    finding.confirmed = true;
    findings_add(study->findings, finding);
    free(sentence);
}

static void note(Study *study, const Suspect *suspect, const Retest *again)
{
    char *part = study_adapter_part(study, suspect->adapter), *sentence = retest_sentence(again);
    findings_add_note(
        study->findings, again->fast ? "recovered" : "suspect",
        "%s %s at about %s of the usual rate in %zu pairs, and at full rate in others.%s %s", part,
        direction_verb(suspect->direction), format_share(suspect->typical.ratio).text, suspect->strays,
        sentence,
        again->fast ? "A longer run would show whether that comes back."
                    : "A live run can tell its link from a passing load, and --topology with --routes from a "
                      "cable on the way.");
    free(part);
    free(sentence);
}

/* Tries a partner with which it was slow and one with which it was fast. If both are as they were, the fault
 * lies on the paths, and this returns false. */
static bool judge(Study *study, const Residue *residue, const Suspect *suspect)
{
    const Course *course = &residue->courses[suspect->link];
    bool sends = suspect->link == sending_link(suspect->adapter);
    Trial control = {sends ? suspect->adapter : course->fast_partner,
                     sends ? course->fast_partner : suspect->adapter, suspect->typical.ratio};
    Retest again = retest(study, (Trial){suspect->typical.from, suspect->typical.to, suspect->typical.ratio},
                          (Proof){1, 4});
    Retest other = retest(study, control, (Proof){1, 2});
    if (again.outcome == OUTCOME_SLOW && !other.slow) {
        /* One more look, in case the link has just come back. */
        again = retest(study, (Trial){suspect->typical.from, suspect->typical.to, suspect->typical.ratio},
                       (Proof){3, 4});
        if (!again.fast)
            return other.outcome != OUTCOME_FAST;
    }
    bool quiet = (double)(residue->crowded_flows + residue->stray_count - suspect->strays) <
                 QUIET_FABRIC * (double)residue->flows;
    bool slow_again = again.slow || other.slow, fast_again = again.fast || other.fast;
    if (slow_again && !fast_again && course->spells == 1 && course->slow_now)
        accuse(study, suspect, PROBLEM_SLOW, course->spells, &again);
    else if (slow_again || (again.fast && quiet && course->spells > 1 && suspect->strays >= STRAYS_THAT_FLAP))
        accuse(study, suspect, PROBLEM_FLAPPING, course->spells, &again);
    else
        note(study, suspect, &again);
    return true;
}

void find_uneven_adapters(Study *study, Residue *residue)
{
    Suspect suspect;
    for (int i = 0;
         i < MOST_UNEVEN && find_suspect(study, residue, &suspect) && judge(study, residue, &suspect); i++)
        residue_drop_strays(residue, suspect_explains, &suspect);
}
