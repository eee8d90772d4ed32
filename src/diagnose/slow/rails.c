#include "diagnose/slow/rails.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/units.h"
#include "diagnose/slow/retest.h"

#include <stdlib.h>
#include <string.h>

/* Rails differ more than hosts do, as some lie further from the processor that drives them. */
#define RAIL_ENOUGH 0.8
/* People quote a link's nominal rate, of which headers take some. */
#define LEAST_EXPECTED 0.85

static bool is_port_rail(const Study *study)
{
    return study->capacities.flows && study->layout.map->role == RAIL_COMPUTE && *study->layout.map->rail &&
           *study->layout.adapters[0].endpoint->port;
}

/* What the best other rail of the layer says that this one should carry, or 0. */
static double rate_by_peers(const Study *study, const Study *all, size_t count, const Study **best_peer)
{
    const Map *map = study->layout.map;
    double best = 0;
    for (const Study *peer = all; is_port_rail(study) && peer < all + count; peer++) {
        if (peer == study || !is_port_rail(peer) || strcmp(peer->layout.map->layer, map->layer) != 0 ||
            (study->capacities.nominal > 0) != (peer->capacities.nominal > 0))
            continue;
        /* A faster link need not carry more: the host may be the limit. */
        double rate =
            peer->capacities.usual * fmin(1, capacities_scale(&peer->capacities, study->capacities.nominal));
        *best_peer = rate > best ? peer : *best_peer;
        best = fmax(best, rate);
    }
    return best;
}

static Trial best_trial(const Study *study)
{
    uint32_t best = 0;
    for (uint32_t link = 0; link < study->layout.first_trunk; link += 2)
        best = study->capacities.best[link] > study->capacities.best[best] ? link : best;
    return retest_with_partner(study, best);
}

static void accuse(Study *study, double rate, double healthy, const char *measure, const Retest *again)
{
    const Map *map = study->layout.map;
    Finding finding = {KIND_RAIL,
                       .problem = again->outcome == OUTCOME_FLAPPING ? PROBLEM_FLAPPING : PROBLEM_SLOW,
                       .direction = DIRECTION_BOTH, .ratio = rate / healthy, .confirmed = again->slow > 0};
    char *sentence = retest_sentence(again);
    strings_add(&finding.parts, *map->rail ? map->rail : map->layer);
    finding_mark(&finding, study->layout.map_index, (Pair){ANY_MEMBER, ANY_MEMBER});
    finding.summary =
        xformat("%s %s is slow everywhere, at %s of %s", *map->rail ? "Rail" : "The network under",
                finding.parts.items[0], format_share(finding.ratio).text, measure);
    finding.evidence = xformat("With their best partners its hosts carry %s, where %s is due.%s",
                               format_rate(rate).text, format_rate(healthy).text, sentence);
    finding.action =
        xstrdup("Look for what all its hosts share: the switches' port speed, the adapters' PCIe slots and "
                "firmware, the MTU, where the ranks are bound, and whether the traffic took this network.");
    findings_add(study->findings, finding);
    free(sentence);
}

/* How directly the map measures links: through GPUs, through ways of the layer's choosing, or port by port.
 */
static int directness(const Study *study)
{
    return study->layout.adapters[0].endpoint->gpu != NO_GPU ? 0 : 1 + is_port_rail(study);
}

static bool misses(const Study *study, double expect)
{
    return study->capacities.flows && study->layout.map->role == RAIL_COMPUTE &&
           study->capacities.fastest < LEAST_EXPECTED * expect;
}

/* Slow links slow every layer, so the most direct map speaks for them. GPUs have limits of their own. */
static bool is_below_expected(const Study *study, const Study *all, size_t count, double expect)
{
    FOR_EACH (const Study, other, all, count)
        if (other->capacities.flows && directness(other) > directness(study) &&
            (misses(other, expect) || !directness(study)))
            return false;
    return misses(study, expect);
}

void find_slow_rail(Study *study, const Study *all, size_t count, double expect)
{
    const Study *peer = NULL;
    double by_peers = rate_by_peers(study, all, count, &peer), enough = study->capacities.enough;
    bool below_expected = is_below_expected(study, all, count, expect);
    if (!below_expected && !(peer && study->capacities.usual < fmin(enough, RAIL_ENOUGH) * by_peers))
        return;
    double rate = below_expected ? study->capacities.fastest : study->capacities.usual;
    double healthy = below_expected ? expect : by_peers;
    Trial trial = best_trial(study);
    trial.share = (float)(rate / healthy);
    /* The best host may do a little better than the usual one, and that clears nobody. */
    Retest again = retest_against(study, trial, PROOF_OF_EVIDENT, fmax(healthy, rate / enough / enough));
    char *measure =
        below_expected ? xstrdup("the expected rate") : xformat("the rate of %s", peer->layout.map->rail);
    char *title = map_title(study->layout.map);
    if (again.fast && again.outcome != OUTCOME_FLAPPING)
        findings_add_note(study->findings, "recovered",
                          "%s: all hosts together reach only %s of %s, but one pair alone carries %s. What "
                          "limits them is shared, such as a PCIe link or a processor.",
                          title, format_share(rate / healthy).text, measure, format_rate(again.fastest).text);
    else
        accuse(study, rate, healthy, measure, &again);
    free(measure);
    free(title);
}
