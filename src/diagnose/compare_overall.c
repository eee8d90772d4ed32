#include "diagnose/compare_overall.h"

#include "base/alloc.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_CHANGE 0.1
/* mpiGraph's pairs lie further below the line rate than this program's, and now and then above it. */
#define LEAST_CHANGE_BETWEEN_TOOLS 0.25
#define NEARLY_ALL 0.8
#define WORTH_A_NOTE 0.05

/* The pairs that no finding of either run explains. */
typedef struct {
    size_t pairs, slower, faster;
    double ratio; /* the mean of their ratios' logarithms, raised again */
} Movement;

/* Flags for each row and column of the later map, and single pairs as bits. */
typedef struct {
    size_t side;
    bool all, *rows, *columns;
    uint8_t *bits;
} Explained;

static void explain_marks(Explained *explained, const MapPair *maps, Side side, const Finding *finding)
{
    for (size_t at = 0; at < finding->mark_count; at++) {
        const Mark *mark = &finding->marks[at];
        Pair pair = mark->pair;
        if (mark->map != maps->index[side] || (side == BEFORE && !pair_translate(maps, BEFORE, &pair)))
            continue;
        size_t cell = pair.from * explained->side + pair.to;
        if (pair.from == ANY_MEMBER && pair.to == ANY_MEMBER)
            explained->all = true;
        else if (pair.to == ANY_MEMBER)
            explained->rows[pair.from] = true;
        else if (pair.from == ANY_MEMBER)
            explained->columns[pair.to] = true;
        else
            explained->bits[cell / 8] |= 1 << cell % 8;
    }
}

static bool is_explained(const Explained *explained, size_t from, size_t to)
{
    size_t at = from * explained->side + to;
    return explained->all || explained->rows[from] || explained->columns[to] ||
           explained->bits[at / 8] >> at % 8 & 1;
}

static Movement movement(const Run *run, const MapPair *maps, Findings *findings[2], double step)
{
    const Map *map = maps->map[AFTER];
    size_t side = map_side(map);
    Explained explained = {side, false, xcalloc(side, sizeof(bool)), xcalloc(side, sizeof(bool)),
                           xcalloc(side * side / 8 + 1, 1)};
    for (Side of = BEFORE; of <= AFTER; of++)
        for (size_t i = 0; i < findings[of]->count; i++)
            if (findings[of]->items[i].change != CHANGE_FIXED)
                explain_marks(&explained, maps, of, &findings[of]->items[i]);
    Movement moved = {0};
    for (uint32_t from = 0; from < side; from++) {
        for (uint32_t to = 0; to < side; to++) {
            double ratio = pair_ratio(maps, from, to);
            if (isnan(ratio) || !map_crosses_network(run, map, from, to) ||
                is_explained(&explained, from, to))
                continue;
            moved.pairs++;
            moved.slower += ratio * step < 1;
            moved.faster += ratio > step;
            moved.ratio += log(ratio);
        }
    }
    moved.ratio = exp(moved.ratio / (double)moved.pairs);
    free(explained.rows);
    free(explained.columns);
    free(explained.bits);
    return moved;
}

static bool same_rank_order(const MapPair *maps)
{
    bool same = map_side(maps->map[BEFORE]) == map_side(maps->map[AFTER]) &&
                maps->map[BEFORE]->schedule.seed == maps->map[AFTER]->schedule.seed;
    for (uint32_t member = 0; same && member < map_side(maps->map[AFTER]); member++)
        same = maps->counterpart[AFTER][member] == member;
    return same;
}

/* A sweep's small messages show the hosts' speed more than the fabric's. */
static bool is_heaviest_of_its_sweep(const Alignment *alignment, const Map *map)
{
    for (size_t i = 0; i < alignment->pair_count; i++) {
        const Map *other = alignment->pairs[i].map[AFTER];
        if (!alignment->pairs[i].obstacle && strcmp(other->layer, map->layer) == 0 &&
            strcmp(other->rail, map->rail) == 0 && other->size * other->window > map->size * map->window)
            return false;
    }
    return true;
}

/* The diagnosis blames a whole rail that is slower than the others, or than --expect. */
static bool is_blamed_as_a_whole(const Findings *findings, size_t map)
{
    for (size_t i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        if (finding->kind == KIND_RAIL && finding->change != CHANGE_FIXED && finding_marks_map(finding, map))
            return true;
    }
    return false;
}

/* One cause is likelier than several, so all maps that fell make one finding, told by the worst. Takes
 * `evidence` over. */
static void add_fall(Finding *fall, const MapPair *maps, double ratio, char *evidence)
{
    const Map *map = maps->map[AFTER];
    const char *part = *map->rail ? map->rail : map->layer;
    if (strings_find(&fall->parts, part) < 0)
        strings_add(&fall->parts, part);
    finding_mark(fall, maps->index[AFTER], (Pair){ANY_MEMBER, ANY_MEMBER});
    free(ratio < fall->ratio ? fall->evidence : evidence);
    fall->evidence = ratio < fall->ratio ? evidence : fall->evidence;
    fall->ratio = fmin(fall->ratio, ratio);
}

static void note_movement(Findings *findings, const char *title, const Movement *moved, bool same_order)
{
    if ((double)(moved->slower + moved->faster) <= WORTH_A_NOTE * (double)moved->pairs)
        return;
    findings_add_note(
        findings, "contention",
        "In %s, %zu of %zu pairs became slower and %zu faster (%+.0f%% on average), while the hosts' "
        "best rates held. %s which flows share a link.",
        title, moved->slower, moved->pairs, moved->faster, 100 * (moved->ratio - 1),
        same_order ? "Rerouting or other traffic does that, by changing"
                   : "The other order or choice of hosts changes");
}

static void judge_map(const Alignment *alignment, const MapPair *maps, const Shift *shift,
                      Findings *findings[2], Finding *fall)
{
    bool one_tool = run_is_mpigraph(alignment->run[BEFORE]) == run_is_mpigraph(alignment->run[AFTER]);
    double step = 1 + fmax(one_tool ? LEAST_CHANGE : LEAST_CHANGE_BETWEEN_TOOLS, shift->spread_noise);
    double level_step = fmax(step, 1 + shift->level_noise / sqrt((double)shift->members));
    Movement moved = movement(alignment->run[AFTER], maps, findings, step);
    char *title = map_title(maps->map[AFTER]);
    char *levels = xformat("In %s, the median endpoint's best rate went from %s to %s.", title,
                           format_rate(shift->level[BEFORE]).text, format_rate(shift->level[AFTER]).text);
    if (shift->level_ratio_high * level_step < 1)
        add_fall(fall, maps, shift->level_ratio,
                 xformat("%s At least four in five fell by more than the two runs' noise of %.0f%%.", levels,
                         100 * (level_step - 1)));
    else if (one_tool && same_rank_order(maps) && (double)moved.slower > NEARLY_ALL * (double)moved.pairs)
        add_fall(
            fall, maps, moved.ratio,
            xformat("In %s, %zu of %zu pairs fell by more than the two runs' noise of %.0f%%, with the same "
                    "hosts in the same order.",
                    title, moved.slower, moved.pairs, 100 * (step - 1)));
    else if (shift->level_ratio_low > level_step)
        findings_add_note(findings[AFTER], "faster", "The fabric became faster everywhere. %s", levels);
    else if (one_tool)
        note_movement(findings[AFTER], title, &moved, same_rank_order(maps));
    free(levels);
    free(title);
}

void judge_overall(const Alignment *alignment, const Shift *shifts, Findings *findings[2])
{
    Finding fall = {KIND_RAIL, .problem = PROBLEM_SLOW, .direction = DIRECTION_BOTH, .ratio = INFINITY,
                    .change = CHANGE_NEW};
    for (size_t i = 0; i < alignment->pair_count; i++) {
        const MapPair *maps = &alignment->pairs[i];
        if (!maps->obstacle && shifts[i].members &&
            map_host_count(alignment->run[AFTER], maps->map[AFTER], 2) > 1 &&
            is_heaviest_of_its_sweep(alignment, maps->map[AFTER]) &&
            !is_blamed_as_a_whole(findings[AFTER], maps->index[AFTER]))
            judge_map(alignment, maps, &shifts[i], findings, &fall);
    }
    if (!fall.mark_count)
        return;
    char *parts = strings_join(&fall.parts, 4);
    fall.summary = xformat("The fabric became slower everywhere: %s now carr%s %.0f%% of the earlier rate",
                           parts, fall.parts.count == 1 ? "ies" : "y", 100 * fall.ratio);
    fall.action =
        xstrdup("No one part is at fault. Look at what changed for all hosts (firmware, drivers, the MPI, "
                "link rates, routing), and check that no other job loaded the fabric.");
    *APPEND(findings[AFTER]->items, findings[AFTER]->count) = fall;
    free(parts);
}
