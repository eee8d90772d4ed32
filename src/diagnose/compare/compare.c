#include "diagnose/compare/compare.h"

#include "base/alloc.h"
#include "diagnose/compare/differences.h"
#include "diagnose/compare/findings.h"
#include "diagnose/compare/overall.h"

#include <stdlib.h>
#include <string.h>

#define WARNING "comparison"

enum { MAPS_NAMED = 3 };

const char *const difference_names[] = {"setting",  "software",  "came",    "went",  "adapter",
                                        "firmware", "link_rate", "cabling", "routes"};

static void warn_of_unpaired_maps(const Alignment *alignment, Side side, Findings *findings)
{
    const Run *run = alignment->run[side];
    Strings titles = {0};
    for (size_t map = 0; map < run->map_count; map++) {
        bool paired = false;
        for (size_t i = 0; i < alignment->pair_count; i++)
            paired |= alignment->pairs[i].index[side] == map;
        if (!paired)
            strings_take(&titles, map_title(&run->maps[map]));
    }
    char *listed = strings_join(&titles, MAPS_NAMED);
    if (titles.count)
        findings_add_note(findings, WARNING, "Not compared, as only the %s run has %s: %s.",
                          side == BEFORE ? "earlier" : "later", titles.count == 1 ? "it" : "them", listed);
    free(listed);
    strings_free(&titles);
}

static void warn(const Alignment *alignment, Findings *findings)
{
    const Run *before = alignment->run[BEFORE], *after = alignment->run[AFTER];
    if (*before->started && *after->started && strcmp(before->started, after->started) > 0)
        findings_add_note(findings, WARNING,
                          "The run given as the earlier one is the newer: it started at %s, "
                          "the other at %s.",
                          before->started, after->started);
    if (!before->complete)
        findings_add_note(findings, WARNING,
                          "The earlier run is incomplete, so a new finding may be an old fault.");
    if (!alignment->pair_count) {
        findings_add_note(findings, WARNING,
                          "No rates were compared: the runs have no two endpoints in common in any layer.");
        return;
    }
    for (size_t i = 0; i < alignment->pair_count; i++)
        if (alignment->pairs[i].obstacle)
            findings_add_note(
                findings, WARNING,
                "The runs have different settings (%s), so their rates are not compared: only each "
                "part against its peers is.",
                alignment->pairs[i].obstacle);
    if (run_is_mpigraph(before) != run_is_mpigraph(after))
        findings_add_note(findings, WARNING,
                          "One run is mpiGraph's, which times its messages differently, so only "
                          "large changes of rate count.");
    for (Side side = BEFORE; side <= AFTER; side++)
        warn_of_unpaired_maps(alignment, side, findings);
}

static void list_differences(const Alignment *alignment, Comparison *comparison, Findings *findings)
{
    const Topology *before = alignment->inquiry[BEFORE]->topology,
                   *after = alignment->inquiry[AFTER]->topology;
    list_node_differences(alignment, comparison);
    if (before && after && before != after && before->implied == after->implied)
        list_fabric_differences(before, after, comparison);
    else if (before || after)
        findings_add_note(findings, "cabling",
                          "Cabling and routes were not compared: that takes each run's own "
                          "topology, both from Slurm or both from the fabric.");
    Difference *sorted = xcalloc(comparison->difference_count, sizeof *sorted), *end = sorted;
    for (DifferenceKind kind = 0; kind < COUNT_OF(difference_names); kind++)
        for (size_t i = 0; i < comparison->difference_count; i++)
            if (comparison->differences[i].kind == kind)
                *end++ = comparison->differences[i];
    free(comparison->differences);
    comparison->differences = sorted;
}

/* Within one change the diagnosis's order stays. */
static void sort_by_change(Findings *findings)
{
    Finding *unsorted = xmemdup(findings->items, findings->count * sizeof *unsorted), *end = findings->items;
    for (Change change = CHANGE_NEW; change <= CHANGE_FIXED; change++)
        for (size_t i = 0; i < findings->count; i++)
            if (unsorted[i].change == change)
                *end++ = unsorted[i];
    free(unsorted);
}

static MapMatch map_match(const MapPair *maps, const Shift *shift)
{
    return (MapMatch){
        .before = maps->index[BEFORE],
        .after = maps->index[AFTER],
        .member_before = xmemdup(maps->counterpart[AFTER], map_side(maps->map[AFTER]) * sizeof(uint32_t)),
        .same_settings = !maps->obstacle,
        .pairs = shift->pairs,
        .ratio = shift->pair_ratio,
        .noise = shift->pair_noise,
    };
}

Comparison compare_findings(const Inquiry *before, Findings *earlier, const Inquiry *after,
                            Findings *findings)
{
    Comparison comparison = {before->run, after->run};
    Alignment alignment = alignment_new(before, after);
    Shift *shifts = xcalloc(alignment.pair_count, sizeof *shifts);
    for (size_t i = 0; i < alignment.pair_count; i++) {
        shifts[i] = shift_between(&alignment, &alignment.pairs[i], earlier);
        *APPEND(comparison.matches, comparison.match_count) = map_match(&alignment.pairs[i], &shifts[i]);
    }
    Findings *both[2] = {earlier, findings};
    warn(&alignment, findings);
    comparison.unsettled = judge_findings(&alignment, shifts, both);
    judge_overall(&alignment, shifts, both);
    list_differences(&alignment, &comparison, findings);
    sort_by_change(findings);
    if (findings->verdict == VERDICT_HEALTHY && findings->count && findings->items[0].change != CHANGE_FIXED)
        findings->verdict = VERDICT_FAULTS;
    for (size_t i = 0; i < alignment.pair_count; i++)
        shift_free(&shifts[i]);
    free(shifts);
    alignment_free(&alignment);
    return comparison;
}

Comparison compare(const Inquiry *before, const Inquiry *after, Findings *findings)
{
    Findings earlier = diagnose(before);
    Comparison comparison = compare_findings(before, &earlier, after, findings);
    findings_free(&earlier);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    for (size_t i = 0; i < comparison->match_count; i++)
        free(comparison->matches[i].member_before);
    for (size_t i = 0; i < comparison->difference_count; i++) {
        free(comparison->differences[i].part);
        free(comparison->differences[i].before);
        free(comparison->differences[i].after);
    }
    free(comparison->matches);
    free(comparison->differences);
    *comparison = (Comparison){0};
}
