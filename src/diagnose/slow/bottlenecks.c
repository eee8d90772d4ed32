#include "diagnose/slow/bottlenecks.h"

#include "base/alloc.h"
#include "base/each.h"
#include "diagnose/slow/part_names.h"
#include "diagnose/slow/proof.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DOUBTS = 256 };

/* A link is worth a note if so few healthy ones would look as bad. */
#define CHANCE_TO_NOTE 0.05
/* If more of the flows than this are slow for no reason that the routes give, the routes do not hold. */
#define MOST_UNEXPLAINED 0.1
typedef struct {
    Study *study;
    Witnesses witnesses;
    Bottlenecks found;
    uint32_t *parts; /* that have witnesses, and are not judged yet */
    size_t part_count, doubts;
    Strings unproven;
} Hearing;

static bool crosses_part(const Route *route, uint32_t part)
{
    return route_crosses(route, 2 * part) || route_crosses(route, 2 * part + 1);
}

/* What the route's slowest accused link carries, other than the part's own; infinity if there is none. */
static double limit_by_others(const Hearing *hearing, const Route *route, uint32_t part)
{
    double limit = INFINITY;
    FOR_EACH (const uint32_t, link, route->links, route->count)
        if (*link / 2 != part && hearing->found.blame[*link] != NOWHERE)
            limit = fmin(limit, hearing->study->capacities.best[*link]);
    return limit;
}

/* Lists the parts that could explain all the flows that only this one does, and any trial that was slow.
 * Returns whether there are such flows. */
static bool list_alternatives(const Hearing *hearing, Bottleneck *bottleneck)
{
    Route *parts = &bottleneck->alternatives;
    bool any = false;
    parts->count = 0;
    for (uint32_t link = 2 * bottleneck->part; link < 2 * bottleneck->part + 2; link++) {
        const Docket *docket = &hearing->witnesses.dockets[link];
        for (uint32_t at = 0; at < docket->count; at++) {
            const Witness *witness = &hearing->witnesses.items[docket->witnesses[at]];
            if (limit_by_others(hearing, &witness->suspects, bottleneck->part) < INFINITY)
                continue;
            Route before = any ? *parts : witness->suspects;
            parts->count = 0;
            for (uint8_t i = 0; i < before.count; i++) {
                uint32_t part = any ? before.links[i] : before.links[i] / 2;
                if (part != bottleneck->part && crosses_part(&witness->suspects, part) &&
                    (!bottleneck->slow_trial.count || crosses_part(&bottleneck->slow_trial, part)))
                    parts->links[parts->count++] = part;
            }
            any = true;
        }
    }
    return any;
}

/* A cable that was chosen early may have only shared in the faults of those chosen later. */
static void review(Hearing *hearing)
{
    Bottlenecks *found = &hearing->found;
    uint32_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        Bottleneck bottleneck = found->items[i];
        bool needed =
            list_alternatives(hearing, &bottleneck) || bottleneck.part < hearing->study->layout.adapter_count;
        /* A trial that another fault could have slowed as much confirms nothing. */
        if (bottleneck.outcome == OUTCOME_SLOW &&
            bottleneck.retest.fastest >=
                hearing->study->capacities.enough *
                    limit_by_others(hearing, &bottleneck.slow_trial, bottleneck.part)) {
            needed &= bottleneck.evident;
            bottleneck.outcome = OUTCOME_OPEN;
        }
        for (uint32_t link = 2 * bottleneck.part; link < 2 * bottleneck.part + 2; link++)
            if (found->blame[link] != NOWHERE)
                found->blame[link] = needed ? kept : NOWHERE;
        if (needed)
            found->items[kept++] = bottleneck;
    }
    found->count = kept;
}

/* In a few rounds, contention or slow partners can keep an adapter from ever showing what it can do. */
static bool is_untried(const Study *study, uint32_t link)
{
    return link < study->layout.first_trunk && !study->capacities.dense && study->capacities.turns[link] &&
           capacities_never_full(&study->capacities, link);
}

/* Judges one direction. `verdict->direction` stays empty if nothing is to be said of it. */
static Bottleneck judge_link(Hearing *hearing, uint32_t link)
{
    Study *study = hearing->study;
    Bottleneck verdict = {link / 2, .ratio = capacities_ratio(&study->capacities, link)};
    bool evident = verdict.evident =
        hearing->witnesses.dockets[link].open && proof_is_evident(study, &hearing->witnesses, link);
    if ((!hearing->witnesses.dockets[link].open && !is_untried(study, link)) ||
        (!evident && hearing->doubts++ >= MOST_DOUBTS))
        return verdict;
    Trial trial = link < study->layout.first_trunk ? retest_with_partner(study, link)
                                                   : witnesses_trial(study, &hearing->witnesses, link);
    verdict.retest = retest(study, trial, evident ? PROOF_OF_EVIDENT : PROOF_OF_DOUBTFUL);
    verdict.outcome = verdict.retest.outcome;
    /* The time for probes may run out first; a part that was just seen to work is not accused. */
    if (verdict.outcome == OUTCOME_OPEN && verdict.retest.fast)
        verdict.outcome = OUTCOME_FAST;
    if (verdict.retest.slow)
        layout_route(&study->layout, trial.from, trial.to, &verdict.slow_trial);
    /* A part that is cleared has recovered only if no other can have been the cause. */
    list_alternatives(hearing, &verdict);
    if (verdict.outcome == OUTCOME_SLOW && !evident && link < study->layout.first_trunk)
        verdict.ratio = fmax(verdict.ratio, verdict.retest.fastest / verdict.retest.healthy);
    if (verdict.outcome == OUTCOME_FAST ? evident && !verdict.alternatives.count
                                        : evident || verdict.outcome != OUTCOME_OPEN)
        verdict.direction = link_direction(link);
    else if (verdict.outcome == OUTCOME_FAST)
        study->cleared++;
    else if (hearing->witnesses.dockets[link].open &&
             proof_chance(study, &hearing->witnesses, link) < CHANCE_TO_NOTE)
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
    return open && (ways[0].near || ways[1].near) ? open + UINT32_MAX : open;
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

Bottlenecks bottlenecks_find(Study *study)
{
    uint32_t links = study->layout.link_count;
    Hearing hearing = {study,
                       witnesses_gather(study),
                       {.blame = xcalloc(links, sizeof(uint32_t))},
                       xcalloc(links / 2, sizeof(uint32_t)),
                       links / 2};
    memset(hearing.found.blame, 0xff, links * sizeof(uint32_t));
    for (uint32_t part = 0; part < links / 2; part++)
        hearing.parts[part] = part;
    for (uint32_t part; (part = take_next_part(&hearing)) != NOWHERE;)
        judge_part(&hearing, part);
    for (uint32_t link = 0; link < study->layout.first_trunk; link += 2)
        if (!claim_of(&hearing, link / 2) && hearing.found.blame[link] == NOWHERE &&
            hearing.found.blame[link + 1] == NOWHERE)
            judge_part(&hearing, link / 2);
    review(&hearing);
    hearing.found.back_pressure = proof_suspects_back_pressure(&hearing.witnesses);
    findings_note_list(study->findings, "suspect",
                       "Slow whenever measured, but too seldom measured to be accused:", &hearing.unproven,
                       ". A live run measures such parts again.");
    if (hearing.witnesses.clearly_unexplained > MOST_UNEXPLAINED)
        study->routes_hold = false;
    witnesses_free(&hearing.witnesses);
    free(hearing.parts);
    return hearing.found;
}

void bottlenecks_free(Bottlenecks *bottlenecks)
{
    for (size_t i = 0; i < bottlenecks->count; i++)
        free(bottlenecks->items[i].pairs);
    free(bottlenecks->items);
    free(bottlenecks->blame);
}
