#include "diagnose/failures/charges.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/stats.h"
#include "topology/names.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_PAIR_FINDINGS = 16, MOST_MARKS = 4096 };

static const struct {
    Problem problem;
    const char *fault, *incident;
} charges[] = {
    [CHARGE_DEAD] = {PROBLEM_DEAD, "carries no data", "timed out or ended in an error"},
    [CHARGE_CORRUPT] = {PROBLEM_CORRUPT, "delivers wrong data", "arrived with wrong or stale bytes"},
    [CHARGE_DROPPED_OUT] = {PROBLEM_FLAPPING, "stopped working and came back",
                            "timed out or ended in an error, yet it worked when tried again"},
    [CHARGE_RATE_FLAPS] = {PROBLEM_FLAPPING, "keeps changing its rate",
                           "ran far below what the same pairs reached at other times"},
};

static const char *const actions[] = {
    [KIND_ENDPOINT] = "Check the port's state and error counters at both ends; reseat or replace its cable, "
                      "then its adapter.",
    [KIND_CABLE] = "Check the error counters of both ports; reseat or replace the cable.",
    [KIND_SWITCH] = "Check the switch's log, and the state and error counters of its uplinks.",
    [KIND_RAIL] = "Check the settings that all its ports share (addresses, partition, MTU), its subnet "
                  "manager and its switches.",
    [KIND_PAIR] = "Trace the route between the two, both ways; check the firewalls, forwarding tables and "
                  "error counters along it.",
    [KIND_HOST] = "Check the node's memory and its kernel log.",
};

static char *end_name(const Scene *scene, Pair pair, uint32_t member)
{
    const Endpoint *endpoint = map_endpoint(scene->run, scene->map, member);
    return scene_crosses_network(scene, pair) ? endpoint_part(scene->run, endpoint) : xstrdup(endpoint->name);
}

/* Sets the finding's parts, and returns the subject of its summary. */
static char *name_parts(const Scene *scene, const Culprit *culprit, Finding *finding)
{
    const Map *map = scene->map;
    Pair first = culprit->incidents.items[0].pair;
    switch (culprit->kind) {
    case KIND_ENDPOINT:
        strings_take(&finding->parts, end_name(scene, first, culprit->part));
        return xformat("The link of %s", finding->parts.items[0]);
    case KIND_HOST:
        strings_add(&finding->parts,
                    scene->run->hosts[map_endpoint(scene->run, map, culprit->part)->host].name);
        return xformat("Inside its host, %s", map_endpoint(scene->run, map, culprit->part)->name);
    case KIND_SWITCH:
        strings_take(&finding->parts, node_part(scene->topology, culprit->part));
        return xformat("The switch %s, or one of its uplinks,", finding->parts.items[0]);
    case KIND_CABLE:
        finding->parts = cable_parts(scene->topology, &scene->topology->cables[culprit->part]);
        return cable_label(scene->topology, &scene->topology->cables[culprit->part]);
    case KIND_RAIL:
        strings_add(&finding->parts, *map->rail ? map->rail : map->layer);
        return xformat(*map->rail ? "The whole rail %s" : "The whole %s layer", finding->parts.items[0]);
    default:
        strings_take(&finding->parts, end_name(scene, first, first.from));
        strings_take(&finding->parts, end_name(scene, first, first.to));
        return xformat("The path between %s and %s", finding->parts.items[0], finding->parts.items[1]);
    }
}

/* A window needs both directions, so a dead one does not show which has failed. */
static Direction direction_of(const Scene *scene, const Culprit *culprit, Charge charge)
{
    if (charge == CHARGE_DEAD || charge == CHARGE_DROPPED_OUT ||
        (culprit->kind != KIND_ENDPOINT && culprit->kind != KIND_PAIR))
        return DIRECTION_BOTH;
    const Incidents *incidents = &culprit->incidents;
    uint32_t adapter =
        culprit->kind == KIND_PAIR ? scene->adapters[incidents->items[0].pair.from] : culprit->part;
    size_t sent = 0;
    for (size_t i = 0; i < incidents->count; i++)
        sent += scene->adapters[incidents->items[i].pair.from] == adapter;
    /* A few strays do not make it both. */
    return (8 * sent > incidents->count ? DIRECTION_SEND : 0) |
           (8 * (incidents->count - sent) > incidents->count ? DIRECTION_RECEIVE : 0);
}

static double typical_ratio(const Incidents *incidents)
{
    double *ratios = xcalloc(incidents->count, sizeof *ratios);
    for (size_t i = 0; i < incidents->count; i++)
        ratios[i] = incidents->items[i].ratio;
    double ratio = stats_median(ratios, incidents->count);
    free(ratios);
    return ratio;
}

static void mark(const Scene *scene, const Culprit *culprit, Finding *finding)
{
    if (culprit->kind == KIND_RAIL) {
        finding_mark(finding, scene->index, (Pair){ANY_MEMBER, ANY_MEMBER});
    } else if (culprit->kind == KIND_ENDPOINT) {
        for (uint32_t member = 0; member < map_side(scene->map); member++)
            if (scene->adapters[member] == culprit->part)
                finding_mark_member(finding, scene->index, member);
    } else {
        for (size_t i = 0; i < culprit->incidents.count && i < MOST_MARKS; i++)
            finding_mark(finding, scene->index, culprit->incidents.items[i].pair);
    }
}

static char *evidence_for(const Scene *scene, const Culprit *culprit, Charge charge, const Finding *finding)
{
    static const char *const roles[] = {
        [DIRECTION_SEND] = " from it", [DIRECTION_RECEIVE] = " to it", [DIRECTION_BOTH] = " through it"};
    size_t count = culprit->incidents.count;
    char *title = map_title(scene->map), *when = incidents_when(scene->run, &culprit->incidents);
    char *depth = charge == CHARGE_RATE_FLAPS ? xformat(", typically at %.0f%% of it", 100 * finding->ratio)
                                              : xstrdup("");
    const char *check = charge != CHARGE_DEAD ? ""
                        : finding->confirmed  ? " It failed again when it was tried once more."
                                              : " It was not tried again.";
    char *evidence = xformat("In %s, %zu measurement%s%s %s%s.%s%s", title, count, text_plural(count),
                             roles[culprit->kind == KIND_ENDPOINT ? finding->direction : DIRECTION_BOTH],
                             charges[charge].incident, depth, when, check);
    free(depth);
    free(when);
    free(title);
    return evidence;
}

static Finding word(const Scene *scene, const Culprit *culprit, Charge charge, bool confirmed)
{
    Finding finding = {
        .kind = culprit->kind,
        .problem = charges[charge].problem,
        .direction = direction_of(scene, culprit, charge),
        .ratio = charge == CHARGE_DEAD ? 0 : typical_ratio(&culprit->incidents),
        .confirmed = confirmed,
    };
    char *subject = name_parts(scene, culprit, &finding);
    subject[0] = (char)toupper((unsigned char)subject[0]);
    finding.summary = xformat("%s %s", subject, charges[charge].fault);
    finding.evidence = evidence_for(scene, culprit, charge, &finding);
    finding.action =
        xformat("%s%s", charge == CHARGE_CORRUPT ? "Trust no job's results that crossed it. " : "",
                actions[culprit->kind]);
    for (size_t i = 0; i < culprit->alternatives.count; i++)
        strings_add(&finding.alternatives, culprit->alternatives.items[i]);
    mark(scene, culprit, &finding);
    free(subject);
    return finding;
}

void charges_bring(const Scene *scene, Culprits culprits, Charge charge, Confirmation is_confirmed,
                   Findings *findings)
{
    size_t pairs = 0;
    FOR_EACH (const Culprit, culprit, culprits.items, culprits.count) {
        pairs += culprit->kind == KIND_PAIR && culprit->incidents.count;
        if (culprit->incidents.count && (culprit->kind != KIND_PAIR || pairs <= MOST_PAIR_FINDINGS))
            findings_add(findings,
                         word(scene, culprit, charge, !is_confirmed || is_confirmed(scene, culprit)));
    }
    if (pairs > MOST_PAIR_FINDINGS)
        findings_add_note(findings, "many-pairs",
                          "In the %s layer %zu paths are %s, of which %d are listed. So many usually share a "
                          "switch or a cable, which --topology and --routes may name.",
                          scene->map->layer, pairs, problem_names[charges[charge].problem],
                          MOST_PAIR_FINDINGS);
    culprits_free(&culprits);
}
