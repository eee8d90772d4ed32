#include "diagnose/slow/witnesses.h"

#include "base/alloc.h"
#include "base/each.h"

#include <stdlib.h>

/* More would change no verdict. Flows inside a leaf are rare and decisive, so they are always kept. */
enum { ENOUGH_WITNESSES = 512 };

static void hear_flow(const Study *study, const Replay *replay, const Flow *flow, const bool *doubtful,
                      Witnesses *witnesses)
{
    const Route *route = flow->route;
    float ratio = study_ratio(study, flow);
    bool bystander = true;
    for (uint8_t i = 0; i < route->count; i++)
        bystander &= !doubtful[route->links[i]];
    /* Where routes are in use, a flow without one says nothing of how well they fit. */
    bool counts = bystander && (route->whole || !study->routes_hold);
    witnesses->bystanders += counts;
    if (ratio >= study->capacities.enough || flow->opposed || study_link_explains(study, replay, flow))
        return;
    witnesses->unexplained[(int)(ratio * DEPTH_STEPS)] += counts;
    if (bystander)
        return;
    Witness witness = {flow->from, flow->to, .weight = 1};
    bool near = route_stays_on_leaf(route), needed = near;
    FOR_EACH (const uint32_t, link, route->links, route->count) {
        const Load *load = &replay->loads[*link];
        double best = study->capacities.best[*link], enough = study->capacities.enough;
        /* A link that has carried all that such flows ask for does not hold them back. */
        if (!doubtful[*link] || load->sum < enough * best ||
            best >= enough * load->flows * flow->rate / ratio)
            continue;
        witness.suspects.links[witness.suspects.count++] = *link;
        witness.weight = fminf(witness.weight, 1 / (float)load->flows);
        needed |= witnesses->dockets[*link].count < ENOUGH_WITNESSES;
    }
    if (!needed || !witness.suspects.count)
        return;
    for (uint8_t i = 0; i < witness.suspects.count; i++) {
        Docket *docket = &witnesses->dockets[witness.suspects.links[i]];
        *APPEND(docket->witnesses, docket->count) = (uint32_t)witnesses->count;
        docket->open++;
        docket->near |= near;
    }
    *APPEND(witnesses->items, witnesses->count) = witness;
}

Witnesses witnesses_gather(const Study *study)
{
    const Layout *layout = &study->layout;
    Witnesses witnesses = {.dockets = xcalloc(layout->link_count, sizeof(Docket)),
                           .link_count = layout->link_count};
    bool *doubtful = xcalloc(layout->link_count, sizeof *doubtful), any = study->routes_hold;
    for (uint32_t link = 0; link < (study->routes_hold ? layout->link_count : layout->first_trunk); link++) {
        doubtful[link] = study->capacities.turns[link] && capacities_never_full(&study->capacities, link);
        any |= doubtful[link];
    }
    if (any)
        for (Replay replay = study->capacities.dense ? replay_sample(layout) : replay_start(layout);
             replay_next(&replay);)
            FOR_EACH (const Flow, flow, replay.flows, replay.count)
                hear_flow(study, &replay, flow, doubtful, &witnesses);
    free(doubtful);
    witnesses.clearly_unexplained =
        witnesses_background(&witnesses, capacities_clearly_slow(&study->capacities));
    return witnesses;
}

void witnesses_free(Witnesses *witnesses)
{
    for (uint32_t link = 0; link < witnesses->link_count; link++)
        free(witnesses->dockets[link].witnesses);
    free(witnesses->dockets);
    free(witnesses->items);
}

void witnesses_settle(Witnesses *witnesses, uint32_t link)
{
    const Docket *docket = &witnesses->dockets[link];
    for (uint32_t at = 0; at < docket->count; at++) {
        Witness *witness = &witnesses->items[docket->witnesses[at]];
        for (uint8_t i = 0; !witness->settled && i < witness->suspects.count; i++)
            witnesses->dockets[witness->suspects.links[i]].open--;
        witness->settled = true;
    }
}

double witnesses_background(const Witnesses *witnesses, double ratio)
{
    size_t count = 0;
    for (int step = 0; step <= DEPTH_STEPS && step <= ratio * DEPTH_STEPS; step++)
        count += witnesses->unexplained[step];
    return count ? (double)count / (double)witnesses->bystanders : 0;
}

/* How many other suspects the trial would cross; INT32_MAX if it misses the link. */
static int other_suspects(const Study *study, const Witnesses *witnesses, Trial trial, uint32_t link)
{
    const Layout *layout = &study->layout;
    Route route = {.count = 0};
    if (!layout_same_host(layout, trial.from, trial.to))
        layout_route(layout, trial.from, trial.to, &route);
    int count = -1;
    FOR_EACH (const uint32_t, at, route.links, route.count)
        count +=
            witnesses->dockets[*at].count || (*at < layout->first_trunk && !study->capacities.turns[*at]);
    return route_crosses(&route, link) ? count : INT32_MAX;
}

/* Starts from a witness, and changes first its receiver and then its sender to avoid the other suspects. */
Trial witnesses_trial(const Study *study, const Witnesses *witnesses, uint32_t link)
{
    const Witness *witness = &witnesses->items[witnesses->dockets[link].witnesses[0]];
    Trial best = {witness->from, witness->to,
                  (float)fmin(1, study->capacities.best[link] / study->capacities.usual)};
    int fewest = other_suspects(study, witnesses, best, link);
    for (uint32_t step = 0, adapters = study->layout.adapter_count; fewest && step < 2 * adapters; step++) {
        Trial trial = best;
        if (step < adapters)
            trial.to = step;
        else
            trial.from = step - adapters;
        int count = other_suspects(study, witnesses, trial, link);
        best = count < fewest ? trial : best;
        fewest = count < fewest ? count : fewest;
    }
    /* A cable that still carries a whole flow looks well to any single one. */
    if (study->capacities.best[link] >= study->capacities.enough * retest_healthy(study, best))
        best.from = NOWHERE;
    return best;
}
