#include "diagnose/slow/slow.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/units.h"
#include "diagnose/slow/inside.h"
#include "diagnose/slow/link_findings.h"
#include "diagnose/slow/map_notes.h"
#include "diagnose/slow/pairs.h"
#include "diagnose/slow/rails.h"
#include "diagnose/slow/sweeps.h"
#include "diagnose/slow/uneven.h"
#include "diagnose/slow/uplinks.h"

#include <stdlib.h>

/* From the surest kind of fault to the vaguest; each step sees only what the earlier ones left unexplained.
 */
static void study_network(Study *study, double expect)
{
    Bottlenecks bottlenecks = bottlenecks_find(study);
    Residue residue = residue_gather(study, &bottlenecks);
    report_bottlenecks(study, &bottlenecks);
    Islands islands = islands_find(study, &residue);
    if (!find_slow_uplinks(study, &residue, &islands) || islands.by_design)
        islands_note(study, &islands);
    find_uneven_adapters(study, &residue);
    find_slow_pairs(study, &residue, &islands);
    note_adapters(study, expect);
    note_fabric(study, &residue);
    note_reach(study, &bottlenecks);
    islands_free(&islands);
    residue_free(&residue);
    bottlenecks_free(&bottlenecks);
}

/* A fault shows in every map of the sweep that loads the links as well. */
static void spread_marks(Finding *finding, const Run *run, size_t map, const size_t *judged)
{
    size_t count = finding->mark_count;
    for (size_t other = 0; other < run->map_count; other++)
        for (size_t i = 0; other != map && judged[other] == map && i < count; i++)
            finding_mark(finding, other, finding->marks[i].pair);
}

static void hand_over(const Study *study, const size_t *judged, Findings *findings)
{
    Findings *own = study->findings;
    for (size_t i = 0; i < own->count; i++) {
        spread_marks(&own->items[i], study->layout.run, study->layout.map_index, judged);
        findings_add(findings, own->items[i]);
    }
    own->count = 0;
    for (size_t i = 0; i < own->note_count; i++)
        findings_add_note(findings, own->notes[i].kind, "%s", own->notes[i].text);
    for (size_t i = 0; i < own->probe_count; i++)
        findings_add_probe(findings, own->probes[i]);
}

static void note_small_messages(const Study *study, Findings *findings)
{
    const Findings *own = study->findings;
    char *title = map_title(study->layout.map);
    findings_add_note(
        findings, "small-messages",
        "%s: such small windows measure the processor more than the link, so no part is accused of "
        "being slow. Use --size 1M to judge the fabric.%s%s%s",
        title, own->count ? " At this size: " : "", own->count ? own->items[0].summary : "",
        own->count ? "." : "");
    free(title);
}

void find_slow_parts(const Inquiry *inquiry, Findings *findings)
{
    const Run *run = inquiry->run;
    size_t *judged = sweeps_choose(run), count = 0;
    Study *studies = xcalloc(run->map_count, sizeof *studies);
    Findings own = {0};
    for (size_t map = 0; map < run->map_count; map++)
        if (judged[map] == map && map_side(&run->maps[map]) > 1)
            study_open(&studies[count++], inquiry, map, &own);
    FOR_EACH (Study, study, studies, count) {
        if (!study->capacities.flows)
            continue;
        find_slow_rail(study, studies, count, inquiry->expect);
        study_network(study, inquiry->expect);
        find_slow_insides(study);
        retest_send_probes(study);
        if (sweeps_too_small(study->layout.map, study->capacities.usual))
            note_small_messages(study, findings);
        else
            hand_over(study, judged, findings);
        findings_free(&own);
    }
    for (size_t i = 0; i < count; i++)
        study_close(&studies[i]);
    free(studies);
    free(judged);
}
