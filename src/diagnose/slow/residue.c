#include "diagnose/slow/residue.h"

#include "base/alloc.h"
#include "base/each.h"
#include "diagnose/slow/crowding.h"

#include <stdlib.h>

/* In a larger map a link that comes and goes spoils whole values often enough. */
enum { MOST_STRAYS = 1 << 16, LARGEST_WITH_DIPS = 2048 };

/* When a link last carried a flow that crosses a bottleneck, and which: NOWHERE for several. */
typedef struct {
    size_t turn;
    uint32_t bottleneck;
} Backlog;

typedef struct {
    const Study *study;
    Bottlenecks *bottlenecks;
    Residue residue;
    Replay replay;
    size_t turn;
    Crowding crowding;
    size_t crowding_turn;
    Backlog *backlogs; /* for each link */
    float stray_limit;
    double got, due; /* in this turn */
} Sifting;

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

static const Crowding *crowds(Sifting *sifting)
{
    if (sifting->crowding_turn != sifting->turn)
        crowding_count(&sifting->crowding, &sifting->replay);
    sifting->crowding_turn = sifting->turn;
    return &sifting->crowding;
}

static uint32_t blamed_link(const Sifting *sifting, const Route *route)
{
    const float *best = sifting->study->capacities.best;
    uint32_t found = NOWHERE;
    FOR_EACH (const uint32_t, link, route->links, route->count)
        if (sifting->bottlenecks->blame[*link] != NOWHERE && (found == NOWHERE || best[*link] < best[found]))
            found = *link;
    return found;
}

static void book_backlog(Sifting *sifting, const Route *route)
{
    uint32_t link = blamed_link(sifting, route);
    for (uint8_t i = 0; link != NOWHERE && i < route->count; i++) {
        Backlog *backlog = &sifting->backlogs[route->links[i]];
        uint32_t blamed = sifting->bottlenecks->blame[link];
        *backlog =
            (Backlog){sifting->turn,
                      backlog->turn != sifting->turn || backlog->bottleneck == blamed ? blamed : NOWHERE};
    }
}

static void credit_bottleneck(Sifting *sifting, const Flow *flow)
{
    const Study *study = sifting->study;
    uint32_t link = blamed_link(sifting, flow->route);
    if (link == NOWHERE || study_ratio(study, flow) >= study->capacities.enough ||
        sifting->replay.loads[link].sum < study->capacities.enough * study->capacities.best[link])
        return;
    Bottleneck *bottleneck = &sifting->bottlenecks->items[sifting->bottlenecks->blame[link]];
    bool undisturbed = true;
    for (uint8_t i = 0; i < flow->route->count; i++)
        undisturbed &= sifting->backlogs[flow->route->links[i]].bottleneck != NOWHERE;
    bottleneck->explained++;
    bottleneck->undisturbed += undisturbed;
    if (link >= study->layout.first_trunk)
        *APPEND(bottleneck->pairs, bottleneck->pair_count) = flow->pair;
}

/* Back-pressure spreads from a bottleneck to whatever shares a link with its flows. */
static bool is_backed_up(const Sifting *sifting, const Route *route)
{
    for (uint8_t i = 0; sifting->bottlenecks->count && i < route->count; i++)
        if (sifting->backlogs[route->links[i]].turn == sifting->turn)
            return true;
    return false;
}

/* The nearer two adapters are, the less lies between them. Hosts are mostly numbered along the leaves. */
static uint32_t remoteness(const Layout *layout, uint32_t one, uint32_t other)
{
    bool same_leaf = layout->adapters[one].leaf == layout->adapters[other].leaf;
    return (one > other ? one - other : other - one) + (same_leaf ? 0 : layout->adapter_count);
}

static void book_fast(Sifting *sifting, const Flow *flow)
{
    Residue *residue = &sifting->residue;
    uint32_t distance = remoteness(&sifting->study->layout, flow->from, flow->to);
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

static void book_stray(Sifting *sifting, const Flow *flow, Stray stray)
{
    Residue *residue = &sifting->residue;
    for (int end = 0; end < 2; end++) {
        Course *course = &residue->courses[flow->route->links[end]];
        course->spells += !course->slow_now;
        course->slow_now = true;
    }

    if (stray.ratio < sifting->stray_limit)
        residue->strays[residue->stray_count++] = stray;
    if (residue->stray_count == MOST_STRAYS) {
        qsort(residue->strays, residue->stray_count, sizeof(Stray), by_ratio);
        residue->stray_count /= 4;
        sifting->stray_limit = residue->strays[residue->stray_count].ratio;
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

static void book_contention(Sifting *sifting, const Flow *flow, float ratio)
{
    sifting->residue.crowded_flows++;
    sifting->got += flow->rate;
    sifting->due += flow->rate / ratio;
    if (ratio < sifting->residue.lowest_crowded)
        sifting->residue.lowest_crowded = ratio;
}

static bool is_unshared(const Sifting *sifting, const Route *route)
{
    for (uint8_t i = 0; i < route->count; i++)
        if (sifting->replay.loads[route->links[i]].flows > 1)
            return false;
    return true;
}

static void book_slow(Sifting *sifting, const Flow *flow, Bundle *bundle, float ratio)
{
    const Study *study = sifting->study;
    float enough = (float)study->capacities.enough;
    sifting->residue.slow_flows++;
    sifting->residue.slow_ratios += ratio;
    if (flow->opposed || study_link_explains(study, &sifting->replay, flow)) {
        book_contention(sifting, flow, ratio);
        return;
    }
    bool routed = study->routes_hold && flow->route->whole && !crowding_has_unrouted(crowds(sifting), flow);
    float load = routed ? 0 : crowding_on_path(crowds(sifting), flow);
    if (bundle && !routed)
        bundle_book_slow(bundle, load, load < enough);
    Stray stray = {flow->from, flow->to, ratio};
    if (load < enough) {
        stray.unshared = routed && is_unshared(sifting, flow->route);
        stray.isolated = stray.unshared || crowding_is_slowest(crowds(sifting), flow);
        book_stray(sifting, flow, stray);
        return;
    }
    book_contention(sifting, flow, ratio);
    if (!bundle)
        book_crowded(&sifting->residue, stray);
}

/* What the flow's two adapters could give it. */
static float due_to(const Sifting *sifting, const Flow *flow)
{
    const Capacities *capacities = &sifting->study->capacities;
    float due = capacities_ceiling(capacities, flow->from, flow->to);
    FOR_EACH (const uint32_t, link, flow->route->links, 2)
        if (sifting->replay.loads[*link].flows > 1)
            due = fminf(due, capacities->healthy[*link] / (float)sifting->replay.loads[*link].flows);
    return due;
}

/* The map keeps a pair's best window, which alone would hide a link that comes and goes. */
static void book_dip(Sifting *sifting, const Flow *flow, float due)
{
    const Map *map = sifting->study->layout.map;
    if (map_side(map) > LARGEST_WITH_DIPS || !is_unshared(sifting, flow->route))
        return;
    double worst = (flow->rate - map_value(map, MATRIX_SPREAD, flow->pair.from, flow->pair.to)) / due;
    if (worst > 0 && worst < capacities_clearly_slow(&sifting->study->capacities))
        book_stray(sifting, flow, (Stray){flow->from, flow->to, (float)worst, .brief = true});
}

static void book_flow(Sifting *sifting, const Flow *flow)
{
    Bundle *bundle = bundles_book(&sifting->residue.bundles, sifting->study, flow, sifting->turn);
    if (is_backed_up(sifting, flow->route)) {
        credit_bottleneck(sifting, flow);
        return;
    }
    float due = due_to(sifting, flow);
    sifting->residue.flows++;
    if (flow->rate < sifting->study->capacities.enough * due) {
        book_slow(sifting, flow, bundle, flow->rate / due);
        return;
    }
    sifting->got += flow->rate;
    sifting->due += due;
    book_dip(sifting, flow, due);
    book_fast(sifting, flow);
}

static bool turn_is_wide(const Replay *replay)
{
    const Schedule *schedule = &replay->layout->map->schedule;
    size_t side = schedule->members, distance = replay->next_round;
    if (schedule->pattern == PATTERN_SHIFT)
        return 3 * distance >= side && 3 * distance <= 2 * side && 2 * distance != side;
    return schedule->pattern == PATTERN_PAIRS || schedule->pattern == PATTERN_BISECTION;
}

static void book_turn(Sifting *sifting)
{
    const Flow *flows = sifting->replay.flows, *end = flows + sifting->replay.count;
    sifting->turn++;
    sifting->got = sifting->due = 0;
    for (const Flow *flow = flows; sifting->bottlenecks->count && flow < end; flow++)
        book_backlog(sifting, flow->route);
    for (const Flow *flow = flows; flow < end; flow++)
        book_flow(sifting, flow);
    Residue *residue = &sifting->residue;
    if (sifting->due > 0 && turn_is_wide(&sifting->replay)) {
        double share = sifting->got / sifting->due;
        residue->wide_worst = residue->wide_turns++ ? fmin(residue->wide_worst, share) : share;
        residue->wide_best = fmax(residue->wide_best, share);
        residue->wide_sum += share;
    }
}

static Residue residue_new(const Layout *layout)
{
    Residue residue = {
        .lowest_crowded = 1,
        .bundles = bundles_new(layout),
        .strays = xcalloc(MOST_STRAYS, sizeof(Stray)),
        .courses = xcalloc(layout->first_trunk, sizeof(Course)),
        .islands = xcalloc(layout->adapter_count, sizeof(uint32_t)),
    };
    for (uint32_t link = 0; link < layout->first_trunk; link++) {
        residue.courses[link] = (Course){.fast_partner = NOWHERE, .remoteness = UINT32_MAX};
        residue.islands[link / 2] = link / 2;
    }
    return residue;
}

Residue residue_gather(const Study *study, Bottlenecks *bottlenecks)
{
    const Layout *layout = &study->layout;
    Sifting sifting = {study,
                       bottlenecks,
                       residue_new(layout),
                       replay_start(layout),
                       .crowding = crowding_new(study),
                       .backlogs = xcalloc(layout->link_count, sizeof(Backlog)),
                       .stray_limit = 1};
    while (replay_next(&sifting.replay))
        book_turn(&sifting);
    qsort(sifting.residue.strays, sifting.residue.stray_count, sizeof(Stray), by_ratio);
    for (uint32_t i = 0; i < layout->adapter_count; i++)
        sifting.residue.islands[i] = island_of(sifting.residue.islands, i);
    crowding_free(&sifting.crowding);
    free(sifting.backlogs);
    return sifting.residue;
}

void residue_free(Residue *residue)
{
    free(residue->strays);
    bundles_free(&residue->bundles);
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
