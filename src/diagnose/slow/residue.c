#include "diagnose/slow/residue.h"

#include "base/alloc.h"
#include "diagnose/slow/crowding.h"

#include <stdlib.h>

/* In a larger map a link that comes and goes spoils whole values often enough. */
enum { MOST_STRAYS = 1 << 16, LARGEST_WITH_DIPS = 2048 };

/* What entered an adapter from one leaf in this turn. */
typedef struct {
    size_t turn;
    uint32_t leaf, flows;
    float least;
} Arrival;

typedef struct {
    const Study *study;
    Bottlenecks *bottlenecks;
    Residue residue;
    Replay replay;
    size_t turn;
    Crowding crowding;
    size_t crowding_turn;
    size_t *backed_up; /* for each link, the last turn in which it carried a flow to a bottleneck */
    Arrival *arrivals;
    float stray_limit;
    double got, due; /* in this turn */
} Sweep;

static int by_ratio(const void *one, const void *other)
{
    const Stray *a = one, *b = other;
    if (a->ratio != b->ratio)
        return a->ratio < b->ratio ? -1 : 1;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from) : (a->to > b->to) - (a->to < b->to);
}

static uint32_t island_of(uint32_t *islands, uint32_t adapter)
{
    while (islands[adapter] != adapter)
        adapter = islands[adapter] = islands[islands[adapter]];
    return adapter;
}

static const Crowding *crowds(Sweep *sweep)
{
    if (sweep->crowding_turn != sweep->turn)
        crowding_count(&sweep->crowding, &sweep->replay);
    sweep->crowding_turn = sweep->turn;
    return &sweep->crowding;
}

static uint32_t blamed_link(const Sweep *sweep, const Route *route)
{
    const float *best = sweep->study->capacities.best;
    uint32_t found = NOWHERE;
    for (const uint32_t *link = route->links; link < route->links + route->count; link++)
        if (sweep->bottlenecks->blame[*link] != NOWHERE && (found == NOWHERE || best[*link] < best[found]))
            found = *link;
    return found;
}

static void credit_bottleneck(Sweep *sweep, const Flow *flow)
{
    const Study *study = sweep->study;
    uint32_t link = blamed_link(sweep, flow->route);
    if (link == NOWHERE)
        return;
    for (uint8_t i = 0; i < flow->route->count; i++)
        sweep->backed_up[flow->route->links[i]] = sweep->turn;
    if (study_ratio(study, flow) >= study->capacities.enough ||
        sweep->replay.loads[link].sum < study->capacities.enough * study->capacities.best[link])
        return;
    Bottleneck *bottleneck = &sweep->bottlenecks->items[sweep->bottlenecks->blame[link]];
    bottleneck->explained++;
    if (link >= study->layout.first_trunk)
        *APPEND(bottleneck->pairs, bottleneck->pair_count) = flow->pair;
}

/* Back-pressure spreads from a bottleneck to whatever shares a link with its flows. */
static bool is_backed_up(const Sweep *sweep, const Route *route)
{
    for (uint8_t i = 0; sweep->bottlenecks->count && i < route->count; i++)
        if (sweep->backed_up[route->links[i]] == sweep->turn)
            return true;
    return false;
}

static Bundle *book_bundle(Sweep *sweep, const Flow *flow)
{
    const Layout *layout = &sweep->study->layout;
    uint32_t leaf = layout->adapters[flow->from].leaf, far_leaf = layout->adapters[flow->to].leaf;
    if (!sweep->residue.bundles || leaf == far_leaf || leaf == NOWHERE || far_leaf == NOWHERE)
        return NULL;
    Arrival *arrival = &sweep->arrivals[flow->to];
    if (arrival->turn != sweep->turn || arrival->leaf != leaf)
        *arrival = (Arrival){sweep->turn, leaf, 0, flow->rate};
    arrival->flows++;
    arrival->least = flow->rate < arrival->least ? flow->rate : arrival->least;
    float percent = 100 * arrival->least * (float)arrival->flows /
                    capacities_between(&sweep->study->capacities, flow->from, flow->to, arrival->flows);
    Bundle *bundle = &sweep->residue.bundles[(size_t)leaf * layout->adapter_count + flow->to];
    if (percent > (float)bundle->best)
        bundle->best = percent < 100 ? (uint8_t)(percent + 0.5F) : 100;
    return bundle;
}

/* The nearer two adapters are, the less lies between them. Hosts are mostly numbered along the leaves. */
static uint32_t remoteness(const Layout *layout, uint32_t one, uint32_t other)
{
    bool same_leaf = layout->adapters[one].leaf == layout->adapters[other].leaf;
    return (one > other ? one - other : other - one) + (same_leaf ? 0 : layout->adapter_count);
}

static void book_fast(Sweep *sweep, const Flow *flow)
{
    Residue *residue = &sweep->residue;
    uint32_t distance = remoteness(&sweep->study->layout, flow->from, flow->to);
    for (int end = 0; end < 2; end++) {
        Course *course = &residue->courses[flow->route->links[end]];
        course->slow_now = false;
        if (distance < course->remoteness) {
            course->remoteness = distance;
            course->fast_partner = end ? flow->from : flow->to;
        }
    }
    uint32_t one = island_of(residue->islands, flow->from), other = island_of(residue->islands, flow->to);
    if (one != other)
        residue->islands[one > other ? one : other] = one > other ? other : one;
}

static void book_stray(Sweep *sweep, const Flow *flow, Stray stray)
{
    Residue *residue = &sweep->residue;
    for (int end = 0; end < 2; end++) {
        Course *course = &residue->courses[flow->route->links[end]];
        course->spells += !course->slow_now;
        course->slow_now = true;
    }

    if (stray.ratio < sweep->stray_limit)
        residue->strays[residue->stray_count++] = stray;
    if (residue->stray_count == MOST_STRAYS) {
        qsort(residue->strays, residue->stray_count, sizeof(Stray), by_ratio);
        residue->stray_count /= 4;
        sweep->stray_limit = residue->strays[residue->stray_count].ratio;
    }
}

static void book_crowded(Residue *residue, Stray crowded)
{
    Stray *worst = residue->worst_crowded;
    if (worst[0].ratio == 0 || crowded.ratio < worst[0].ratio) {
        worst[1] = worst[0];
        worst[0] = crowded;
    } else if (worst[1].ratio == 0 || crowded.ratio < worst[1].ratio) {
        worst[1] = crowded;
    }
}

static void book_contention(Sweep *sweep, const Flow *flow, float ratio)
{
    sweep->residue.crowded_flows++;
    sweep->got += flow->rate;
    sweep->due += flow->rate / ratio;
    if (ratio < sweep->residue.lowest_crowded)
        sweep->residue.lowest_crowded = ratio;
}

static bool is_unshared(const Sweep *sweep, const Route *route)
{
    for (uint8_t i = 0; i < route->count; i++)
        if (sweep->replay.loads[route->links[i]].flows > 1)
            return false;
    return true;
}

static void book_slow(Sweep *sweep, const Flow *flow, Bundle *bundle, float ratio)
{
    const Study *study = sweep->study;
    float enough = (float)study->capacities.enough;
    sweep->residue.slow_flows++;
    sweep->residue.slow_ratios += ratio;
    if (flow->opposed || study_link_explains(study, &sweep->replay, flow)) {
        book_contention(sweep, flow, ratio);
        return;
    }
    bool routed = study->routes_hold && flow->route->whole && !crowding_has_unrouted(crowds(sweep), flow);
    float load = routed ? 0 : crowding_on_path(crowds(sweep), flow);
    if (bundle && !routed && bundle->slow_flows < UINT8_MAX) {
        bundle->slow_flows++;
        bundle->strays += load < enough;
        bundle->stray_loads += load < enough ? (uint16_t)(100 * load + 0.5F) : 0;
    }
    Stray stray = {flow->from, flow->to, ratio};
    if (load < enough) {
        stray.unshared = routed && is_unshared(sweep, flow->route);
        stray.isolated = stray.unshared || crowding_is_slowest(crowds(sweep), flow);
        book_stray(sweep, flow, stray);
        return;
    }
    book_contention(sweep, flow, ratio);
    if (!bundle)
        book_crowded(&sweep->residue, stray);
}

/* What the flow's two adapters could give it. */
static float due_to(const Sweep *sweep, const Flow *flow)
{
    const Capacities *capacities = &sweep->study->capacities;
    float due = capacities_ceiling(capacities, flow->from, flow->to);
    for (const uint32_t *link = flow->route->links; link < flow->route->links + 2; link++)
        if (sweep->replay.loads[*link].flows > 1)
            due = fminf(due, capacities->healthy[*link] / (float)sweep->replay.loads[*link].flows);
    return due;
}

/* The map keeps a pair's best window, which alone would hide a link that comes and goes. */
static void book_dip(Sweep *sweep, const Flow *flow, float due)
{
    const Map *map = sweep->study->layout.map;
    if (map_side(map) > LARGEST_WITH_DIPS || !is_unshared(sweep, flow->route))
        return;
    double worst = (flow->rate - map_value(map, MATRIX_SPREAD, flow->pair.from, flow->pair.to)) / due;
    if (worst > 0 && worst < capacities_clearly_slow(&sweep->study->capacities))
        book_stray(sweep, flow, (Stray){flow->from, flow->to, (float)worst, .brief = true});
}

static void book_flow(Sweep *sweep, const Flow *flow)
{
    Bundle *bundle = book_bundle(sweep, flow);
    if (is_backed_up(sweep, flow->route))
        return;
    float due = due_to(sweep, flow);
    sweep->residue.flows++;
    if (flow->rate < sweep->study->capacities.enough * due) {
        book_slow(sweep, flow, bundle, flow->rate / due);
        return;
    }
    sweep->got += flow->rate;
    sweep->due += due;
    book_dip(sweep, flow, due);
    book_fast(sweep, flow);
}

static bool turn_is_wide(const Replay *replay)
{
    const Schedule *schedule = &replay->layout->map->schedule;
    size_t side = schedule->members, distance = replay->next_round;
    if (schedule->pattern == PATTERN_SHIFT)
        return 3 * distance >= side && 3 * distance <= 2 * side && 2 * distance != side;
    return schedule->pattern == PATTERN_PAIRS || schedule->pattern == PATTERN_BISECTION;
}

static void book_turn(Sweep *sweep)
{
    const Flow *flows = sweep->replay.flows, *end = flows + sweep->replay.count;
    sweep->turn++;
    sweep->got = sweep->due = 0;
    for (const Flow *flow = flows; sweep->bottlenecks->count && flow < end; flow++)
        credit_bottleneck(sweep, flow);
    for (const Flow *flow = flows; flow < end; flow++)
        book_flow(sweep, flow);
    Residue *residue = &sweep->residue;
    if (sweep->due > 0 && turn_is_wide(&sweep->replay)) {
        double share = sweep->got / sweep->due;
        residue->wide_worst = residue->wide_turns++ ? fmin(residue->wide_worst, share) : share;
        residue->wide_best = fmax(residue->wide_best, share);
        residue->wide_sum += share;
    }
}

static Residue residue_new(const Layout *layout)
{
    Residue residue = {
        .lowest_crowded = 1,
        .strays = xcalloc(MOST_STRAYS, sizeof(Stray)),
        .courses = xcalloc(layout->first_trunk, sizeof(Course)),
        .islands = xcalloc(layout->adapter_count, sizeof(uint32_t)),
    };
    if (layout->leaf_count > 1)
        residue.bundles = xcalloc((size_t)layout->leaf_count * layout->adapter_count, sizeof(Bundle));
    for (uint32_t link = 0; link < layout->first_trunk; link++) {
        residue.courses[link] = (Course){.fast_partner = NOWHERE, .remoteness = UINT32_MAX};
        residue.islands[link / 2] = link / 2;
    }
    return residue;
}

Residue residue_gather(const Study *study, Bottlenecks *bottlenecks)
{
    const Layout *layout = &study->layout;
    Sweep sweep = {study,
                   bottlenecks,
                   residue_new(layout),
                   replay_start(layout),
                   .crowding = crowding_new(study),
                   .backed_up = xcalloc(layout->link_count, sizeof(size_t)),
                   .arrivals = xcalloc(layout->adapter_count, sizeof(Arrival)),
                   .stray_limit = 1};
    while (replay_next(&sweep.replay))
        book_turn(&sweep);
    qsort(sweep.residue.strays, sweep.residue.stray_count, sizeof(Stray), by_ratio);
    for (uint32_t i = 0; i < layout->adapter_count; i++)
        sweep.residue.islands[i] = island_of(sweep.residue.islands, i);
    crowding_free(&sweep.crowding);
    free(sweep.backed_up);
    free(sweep.arrivals);
    return sweep.residue;
}

void residue_free(Residue *residue)
{
    free(residue->strays);
    free(residue->bundles);
    free(residue->courses);
    free(residue->islands);
}

void residue_drop_strays(Residue *residue, bool (*explains)(const void *context, const Stray *),
                         const void *context)
{
    size_t kept = 0;
    for (size_t i = 0; i < residue->stray_count; i++)
        if (!explains(context, &residue->strays[i]))
            residue->strays[kept++] = residue->strays[i];

    residue->stray_count = kept;
}
