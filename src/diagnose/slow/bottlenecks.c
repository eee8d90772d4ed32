#include "diagnose/slow/bottlenecks.h"

#include "base/alloc.h"
#include "diagnose/slow/part_names.h"
#include "diagnose/slow/witnesses.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DOUBTS = 256, FEWEST_TURNS_OF_CABLE = 3 };

/* How many healthy links of a fabric may be expected to look as bad as one that is accused, or that is noted.
 */
#define CHANCE_TO_ACCUSE 1e-4
#define CHANCE_TO_NOTE 0.05
/* If more of the flows than this are slow for no reason that the routes give, the routes do not hold. */
#define MOST_UNEXPLAINED 0.1
/* With more than a few, there may be back-pressure, which can keep a sound cable from filling, but not this
 * far. */
#define FEW_UNEXPLAINED 0.05
#define BEYOND_BACK_PRESSURE 0.45

typedef struct {
    Study *study;
    Witnesses witnesses;
    Bottlenecks found;
    uint32_t *parts; /* that have witnesses, and are not judged yet */
    size_t part_count, doubts;
    bool *near_witness; /* for each adapter's link: it was slow even with a partner on its own leaf */
    Strings unproven;
    double unexplained; /* the part of all flows that is clearly slow, for no known reason */
} Hearing;

static double best_ratio(const Study *study, uint32_t link)
{
    return study->capacities.best[link] / study->capacities.healthy[link];
}

static double open_turns(const Hearing *hearing, uint32_t link)
{
    const Docket *docket = &hearing->witnesses.dockets[link];
    double turns = 0;
    for (uint32_t i = 0; i < docket->count; i++) {
        const Witness *witness = &hearing->witnesses.items[docket->witnesses[i]];
        turns += witness->settled ? 0 : witness->weight;
    }
    return turns;
}

/* How many links would look this bad by chance. Contention repeats from round to round, so the turns of a
 * cable are far from independent. */
static double chance_of(const Hearing *hearing, uint32_t link)
{
    const Study *study = hearing->study;
    bool trunk = link >= study->layout.first_trunk;
    double turns =
        trunk ? sqrt(FEWEST_TURNS_OF_CABLE * open_turns(hearing, link)) : study->capacities.turns[link];
    double ratio =
        best_ratio(study, link) * (trunk ? study->capacities.healthy[link] / study->capacities.usual : 1);
    double background = witnesses_background(&hearing->witnesses, ratio / study->capacities.enough);
    return pow(background, turns) * study->layout.link_count;
}

/* An adapter that never met a partner on its own leaf may only suffer from the leaf's uplinks. */
static bool leaf_is_in_doubt(const Hearing *hearing, uint32_t link)
{
    const Layout *layout = &hearing->study->layout;
    uint32_t leaf = layout->adapters[link / 2].leaf, others = 0, doubtful = 0;
    for (uint32_t other = link & 1; leaf != NOWHERE && other < layout->first_trunk; other += 2) {
        bool beside = other != link && layout->adapters[other / 2].leaf == leaf;
        others += beside;
        doubtful += beside && capacities_never_full(&hearing->study->capacities, other);
    }
    return !hearing->near_witness[link] && 2 * doubtful > others;
}

/* Whether the map alone is enough to accuse the link. */
static bool is_evident(const Hearing *hearing, uint32_t link)
{
    const Study *study = hearing->study;
    if (link >= study->layout.first_trunk)
        return open_turns(hearing, link) > FEWEST_TURNS_OF_CABLE - 0.5 &&
               chance_of(hearing, link) < CHANCE_TO_ACCUSE &&
               (hearing->unexplained < FEW_UNEXPLAINED || best_ratio(study, link) < BEYOND_BACK_PRESSURE);
    if (study->capacities.turns[link] < 2 || study->layout.adapter_count == 2 ||
        leaf_is_in_doubt(hearing, link))
        return false;
    bool placed = study->layout.adapters[link / 2].leaf != NOWHERE;
    return (study->capacities.dense && (hearing->near_witness[link] || !placed)) ||
           chance_of(hearing, link) < CHANCE_TO_ACCUSE;
}

static bool route_crosses(const Route *route, uint32_t link)
{
    for (uint8_t i = 0; i < route->count; i++)
        if (route->links[i] == link)
            return true;
    return false;
}

/* How many other suspects the trial would cross; INT32_MAX if it misses the link. */
static int other_suspects(const Hearing *hearing, Trial trial, uint32_t link)
{
    const Layout *layout = &hearing->study->layout;
    Route route = {.count = 0};
    if (!layout_same_host(layout, trial.from, trial.to))
        layout_route(layout, trial.from, trial.to, &route);
    int count = -1;
    for (const uint32_t *at = route.links; at < route.links + route.count; at++)
        count += hearing->witnesses.dockets[*at].count ||
                 (*at < layout->first_trunk && !hearing->study->capacities.turns[*at]);
    return route_crosses(&route, link) ? count : INT32_MAX;
}

/* Starts from a witness, and changes first its receiver and then its sender to avoid the other suspects. */
static Trial trial_across(const Hearing *hearing, uint32_t link)
{
    const Study *study = hearing->study;
    const Witness *witness = &hearing->witnesses.items[hearing->witnesses.dockets[link].witnesses[0]];
    Trial best = {witness->from, witness->to,
                  (float)fmin(1, study->capacities.best[link] / study->capacities.usual)};
    int fewest = other_suspects(hearing, best, link);
    for (uint32_t step = 0; fewest && step < 2 * study->layout.adapter_count; step++) {
        Trial trial = best;
        *(step < study->layout.adapter_count ? &trial.to : &trial.from) = step % study->layout.adapter_count;
        int count = other_suspects(hearing, trial, link);
        best = count < fewest ? trial : best;
        fewest = count < fewest ? count : fewest;
    }
    /* A cable that still carries a whole flow looks well to any single one. */
    if (study->capacities.best[link] >= study->capacities.enough * retest_healthy(study, best))
        best.from = NOWHERE;
    return best;
}

/* Lists the other parts that explain the same flows, less any that a slow trial did not cross. */
static void list_alternatives(const Hearing *hearing, uint32_t link, const Route *slow_trial,
                              Bottleneck *bottleneck)
{
    const Docket *docket = &hearing->witnesses.dockets[link];
    Route shared = {.count = 0};
    bool first = true;
    for (uint32_t at = 0; at < docket->count; at++) {
        const Witness *witness = &hearing->witnesses.items[docket->witnesses[at]];
        if (witness->settled)
            continue;
        Route before = first ? witness->suspects : shared;
        first = false;
        shared.count = 0;
        for (uint8_t i = 0; i < before.count; i++)
            if (route_crosses(&witness->suspects, before.links[i]))
                shared.links[shared.count++] = before.links[i];
    }
    bottleneck->alternative_count = 0;
    for (const uint32_t *other = shared.links; other < shared.links + shared.count; other++)
        if (*other != link && (!slow_trial || route_crosses(slow_trial, *other)))
            bottleneck->alternatives[bottleneck->alternative_count++] = *other / 2;
}

/* Judges one direction. `verdict->direction` stays empty if nothing is to be said of it. */
static Bottleneck judge_link(Hearing *hearing, uint32_t link)
{
    Study *study = hearing->study;
    Bottleneck verdict = {link / 2, .ratio = best_ratio(study, link)};
    bool evident = hearing->witnesses.dockets[link].open && is_evident(hearing, link);
    if (!hearing->witnesses.dockets[link].open || (!evident && hearing->doubts++ >= MOST_DOUBTS))
        return verdict;
    Trial trial =
        link < study->layout.first_trunk ? retest_with_partner(study, link) : trial_across(hearing, link);
    verdict.retest = retest(study, trial, evident ? PROOF_OF_EVIDENT : PROOF_OF_DOUBTFUL);
    verdict.outcome = verdict.retest.outcome;
    /* The time for probes may run out first; a part that was just seen to work is not accused. */
    if (verdict.outcome == OUTCOME_OPEN && verdict.retest.fast)
        verdict.outcome = OUTCOME_FAST;
    Route tried;
    if (verdict.retest.slow)
        layout_route(&study->layout, trial.from, trial.to, &tried);
    list_alternatives(hearing, link, verdict.retest.slow ? &tried : NULL, &verdict);
    if (verdict.outcome == OUTCOME_SLOW && !evident && link < study->layout.first_trunk)
        verdict.ratio = fmax(verdict.ratio, verdict.retest.fastest / verdict.retest.healthy);
    if (verdict.outcome == OUTCOME_FAST ? evident && !verdict.alternative_count
                                        : evident || verdict.outcome != OUTCOME_OPEN)
        verdict.direction = link_direction(link);
    else if (verdict.outcome == OUTCOME_FAST)
        study->cleared++;
    else if (chance_of(hearing, link) < CHANCE_TO_NOTE)
        part_add_label(study, link / 2, &hearing->unproven);
    return verdict;
}

static int gravity(const Bottleneck *verdict)
{
    static const int ranks[] = {
        [OUTCOME_FAST] = 1, [OUTCOME_OPEN] = 2, [OUTCOME_SLOW] = 3, [OUTCOME_FLAPPING] = 4};
    return verdict->direction ? ranks[verdict->outcome] : 0;
}

static void judge_part(Hearing *hearing, uint32_t part)
{
    const Capacities *capacities = &hearing->study->capacities;
    Bottleneck ways[] = {judge_link(hearing, 2 * part), judge_link(hearing, 2 * part + 1)};
    int lead = gravity(&ways[0]) != gravity(&ways[1]) ? gravity(&ways[1]) > gravity(&ways[0])
                                                      : ways[1].ratio < ways[0].ratio;
    Bottleneck verdict = ways[lead], other = ways[!lead];
    if (!verdict.direction)
        return;
    /* The same fault may leave the other direction just short of proof. */
    bool alike = other.outcome == OUTCOME_OPEN && other.ratio < (1 + capacities->enough) / 2 &&
                 fabs(other.ratio - verdict.ratio) < (1 - capacities->enough) / 2 * verdict.ratio;
    if (alike || (other.direction && (other.outcome != OUTCOME_FAST || verdict.outcome != OUTCOME_SLOW)))
        verdict.direction = DIRECTION_BOTH;
    if (other.direction && other.alternative_count == 0 && other.outcome != OUTCOME_FAST)
        verdict.alternative_count = 0;
    for (uint32_t link = 2 * part; link < 2 * part + 2; link++) {
        if (!((verdict.direction | other.direction) & link_direction(link)))
            continue;
        hearing->found.blame[link] = (uint32_t)hearing->found.count;
        witnesses_settle(&hearing->witnesses, link);
    }
    *APPEND(hearing->found.items, hearing->found.count) = verdict;
}

/* An adapter that is slow inside its own leaf goes first, as no cable between switches can explain that. */
static uint64_t claim_of(const Hearing *hearing, uint32_t part)
{
    const Docket *ways = &hearing->witnesses.dockets[2 * part];
    uint64_t open = (uint64_t)ways[0].open + ways[1].open;
    bool near = 2 * part < hearing->study->layout.first_trunk &&
                (hearing->near_witness[2 * part] || hearing->near_witness[2 * part + 1]);
    return open && near ? open + UINT32_MAX : open;
}

static uint32_t take_next_part(Hearing *hearing)
{
    size_t kept = 0, best = 0;
    for (size_t i = 0; i < hearing->part_count; i++) {
        uint32_t part = hearing->parts[i];
        if (part == NOWHERE || !claim_of(hearing, part))
            continue;
        hearing->parts[kept] = part;
        best = claim_of(hearing, part) > claim_of(hearing, hearing->parts[best]) ? kept : best;
        kept++;
    }
    hearing->part_count = kept;
    uint32_t part = kept ? hearing->parts[best] : NOWHERE;
    hearing->parts[best] = NOWHERE;
    return part;
}

static void find_near_witnesses(Hearing *hearing)
{
    const Adapter *adapters = hearing->study->layout.adapters;
    for (size_t at = 0; at < hearing->witnesses.count; at++) {
        const Witness *witness = &hearing->witnesses.items[at];
        uint32_t leaf = adapters[witness->from].leaf;
        for (uint8_t i = 0;
             leaf != NOWHERE && leaf == adapters[witness->to].leaf && i < witness->suspects.count; i++)
            hearing->near_witness[witness->suspects.links[i]] = true;
    }
}

static void note_unproven(const Hearing *hearing)
{
    char *list = strings_join(&hearing->unproven, 4);
    if (hearing->unproven.count)
        findings_add_note(
            hearing->study->findings, "suspect",
            "Slow whenever measured, but too seldom measured to be accused: %s. A live run measures "
            "such parts again.",
            list);
    free(list);
}

Bottlenecks bottlenecks_find(Study *study)
{
    uint32_t links = study->layout.link_count;
    Hearing hearing = {study,
                       witnesses_gather(study),
                       {.blame = xcalloc(links, sizeof(uint32_t))},
                       xcalloc(links / 2, sizeof(uint32_t)),
                       links / 2,
                       .near_witness = xcalloc(study->layout.first_trunk, sizeof(bool))};
    memset(hearing.found.blame, 0xff, links * sizeof(uint32_t));
    for (uint32_t part = 0; part < links / 2; part++)
        hearing.parts[part] = part;
    find_near_witnesses(&hearing);
    hearing.unexplained =
        witnesses_background(&hearing.witnesses, capacities_clearly_slow(&study->capacities));
    for (uint32_t part; (part = take_next_part(&hearing)) != NOWHERE;)
        judge_part(&hearing, part);
    note_unproven(&hearing);
    if (hearing.unexplained > MOST_UNEXPLAINED)
        study->routes_hold = false;
    witnesses_free(&hearing.witnesses);
    strings_free(&hearing.unproven);
    free(hearing.parts);
    free(hearing.near_witness);
    return hearing.found;
}

void bottlenecks_free(Bottlenecks *bottlenecks)
{
    for (size_t i = 0; i < bottlenecks->count; i++)
        free(bottlenecks->items[i].pairs);
    free(bottlenecks->items);
    free(bottlenecks->blame);
}
