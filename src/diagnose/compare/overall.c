#include "diagnose/compare/overall.h"

#include "base/alloc.h"
#include "base/units.h"
#include "diagnose/compare/movement.h"
#include "diagnose/compare/settings.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_CHANGE 0.1
/* mpiGraph's pairs lie further below the line rate than this program's, and now and then above it. */
#define LEAST_CHANGE_BETWEEN_TOOLS 0.25
#define NEARLY_ALL 0.8
#define WORTH_A_NOTE 0.05
#define LEAST_EXTRA_FOR_ENDPOINT 0.15

enum { FEWEST_PARTNERS = 3, FEWEST_TOGETHER = 4, PARTS_NAMED = 4 };

/* One pair of maps, and the two findings that all pairs add to. */
typedef struct {
    const Alignment *alignment;
    const MapPair *maps;
    const Shift *shift;
    Finding *fabric, *endpoints;
    char *title;
    double step; /* a smaller factor is noise */
    bool one_tool, same_order;
    Movement moved;
} Subject;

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

/* One cause is likelier than several, so all that fell in one way makes one finding, told by the worst. Takes
 * `evidence` over. */
static void add_fall(Finding *fall, const char *part, Mark mark, double ratio, char *evidence)
{
    if (strings_find(&fall->parts, part) < 0)
        strings_add(&fall->parts, part);
    finding_mark(fall, mark.map, mark.pair);
    free(ratio < fall->ratio ? fall->evidence : evidence);
    fall->evidence = ratio < fall->ratio ? evidence : fall->evidence;
    fall->ratio = fmin(fall->ratio, ratio);
}

static void add_fabric_fall(const Subject *subject, double ratio, char *evidence)
{
    const Map *map = subject->maps->map[AFTER];
    add_fall(subject->fabric, *map->rail ? map->rail : map->layer,
             (Mark){subject->maps->index[AFTER], {ANY_MEMBER, ANY_MEMBER}}, ratio, evidence);
}

/* A row or column of the later map whose best rate fell. */
typedef struct {
    uint32_t member;
    Direction direction;
    Pair cells;
    double was, is;
} Drop;

static bool find_drop(const Subject *subject, uint32_t member, Direction direction, Drop *drop)
{
    const MapPair *maps = subject->maps;
    const Line *line = &(direction == DIRECTION_SEND ? subject->moved.rows : subject->moved.columns)[member];
    Pair cells = direction == DIRECTION_SEND ? (Pair){member, ANY_MEMBER} : (Pair){ANY_MEMBER, member};
    Pair earlier = cells;
    if (line->pairs < FEWEST_PARTNERS || 2 * line->pairs < map_side(maps->map[AFTER]) ||
        !pair_translate(maps, AFTER, &earlier))
        return false;
    *drop = (Drop){member, direction, cells,
                   rate_level(subject->alignment->run[BEFORE], maps->map[BEFORE], earlier),
                   fmax(line->best, rate_level(subject->alignment->run[AFTER], maps->map[AFTER], cells))};
    return drop->is * (subject->step + fmax(LEAST_EXTRA_FOR_ENDPOINT, subject->shift->level_noise)) <
           drop->was;
}

static bool link_rate_fell(const Subject *subject, uint32_t member)
{
    const MapPair *maps = subject->maps;
    double is = map_endpoint(subject->alignment->run[AFTER], maps->map[AFTER], member)->link_rate;
    return is > 0 && is < map_endpoint(subject->alignment->run[BEFORE], maps->map[BEFORE],
                                       maps->counterpart[AFTER][member])
                              ->link_rate;
}

static void add_drop(const Subject *subject, const Drop *drop)
{
    const Run *after = subject->alignment->run[AFTER];
    char *part = endpoint_part(after, map_endpoint(after, subject->maps->map[AFTER], drop->member));
    add_fall(subject->endpoints, part, (Mark){subject->maps->index[AFTER], drop->cells}, drop->is / drop->was,
             xformat("In %s, %s %s %s before, and now %s at best.", subject->title, part,
                     drop->direction == DIRECTION_SEND ? "sent" : "received", format_rate(drop->was).text,
                     format_rate(drop->is).text));
    subject->endpoints->direction |= drop->direction;
    free(part);
}

/* One run by itself excuses many endpoints at one lower rate, or one with a lower nominal rate, as being so
 * by design. Anything less is no proof: a host that has lost its leaf's other hosts may never get a path to
 * itself, and what ranks get of one adapter depends on their order. */
static bool endpoints_fell(const Subject *subject)
{
    const MapPair *maps = subject->maps;
    Drop *drops = NULL, drop;
    size_t count = 0, members = 0, told = 0;
    for (uint32_t member = 0; member < map_side(maps->map[AFTER]); member++) {
        size_t before = count;
        for (Direction direction = DIRECTION_SEND; direction <= DIRECTION_RECEIVE; direction++)
            if (find_drop(subject, member, direction, &drop))
                *APPEND(drops, count) = drop;
        members += count > before;
    }
    bool many =
        members >= FEWEST_TOGETHER &&
        (double)maps->shared >= NEARLY_ALL * (double)map_side(maps->map[BEFORE]) &&
        (subject->same_order || members_a_host(subject->alignment->run[AFTER], maps->map[AFTER]) == 1);
    for (size_t i = 0; i < count; i++) {
        if (many || link_rate_fell(subject, drops[i].member)) {
            add_drop(subject, &drops[i]);
            told++;
        }
    }
    free(drops);
    return told;
}

static void note_movement(const Subject *subject, Findings *findings)
{
    const Movement *moved = &subject->moved;
    if ((double)(moved->slower + moved->faster) <= WORTH_A_NOTE * (double)moved->pairs)
        return;
    findings_add_note(
        findings, "contention",
        "In %s, %zu of %zu pairs became slower and %zu faster (%+ld%% on average), while most hosts' "
        "best rates held. %s which flows share a link.",
        subject->title, moved->slower, moved->pairs, moved->faster, lround(100 * (moved->ratio - 1)),
        subject->same_order ? "Rerouting or other traffic does that, by changing"
                            : "The other order or choice of hosts changes");
}

static void judge_map(const Subject *subject, Findings *findings)
{
    const Shift *shift = subject->shift;
    const Movement *moved = &subject->moved;
    double level_step = fmax(subject->step, 1 + shift->level_noise / sqrt((double)shift->members));
    char *levels = xformat("In %s, the median endpoint's best rate went from %s to %s.", subject->title,
                           format_rate(shift->level[BEFORE]).text, format_rate(shift->level[AFTER]).text);
    if (shift->level_ratio_high * level_step < 1) {
        add_fabric_fall(subject, shift->level_ratio,
                        xformat("%s At least four in five fell by more than the two runs' noise of %.0f%%.",
                                levels, 100 * (level_step - 1)));
    } else if (!endpoints_fell(subject)) {
        if (subject->one_tool && subject->same_order &&
            (double)moved->slower > NEARLY_ALL * (double)moved->pairs)
            add_fabric_fall(
                subject, moved->ratio,
                xformat("In %s, %zu of %zu pairs fell by more than the two runs' noise of %.0f%%, with the "
                        "same hosts in the same order.",
                        subject->title, moved->slower, moved->pairs, 100 * (subject->step - 1)));
        else if (shift->level_ratio_low > level_step)
            findings_add_note(findings, "faster", "The fabric became faster everywhere. %s", levels);
        else if (subject->one_tool)
            note_movement(subject, findings);
    }
    free(levels);
}

static void publish(Finding fall, Findings *findings)
{
    if (!fall.mark_count)
        return;
    char *parts = strings_join(&fall.parts, PARTS_NAMED);
    bool everywhere = fall.kind == KIND_RAIL, one = fall.parts.count == 1;
    fall.summary = xformat("%s%s now %s %.0f%% of the earlier rate",
                           everywhere ? "The fabric became slower everywhere: " : "", parts,
                           one ? "carries" : "carry as little as", 100 * fall.ratio);
    fall.action = xstrdup(everywhere ? "No one part is at fault. Look at what changed for all hosts "
                                       "(firmware, drivers, the MPI, link rates, "
                                       "routing), and check that no other job loaded the fabric."
                                     : "Look at what changed there and not elsewhere: link rate, PCIe link, "
                                       "firmware, drivers, or a shared switch.");
    *APPEND(findings->items, findings->count) = fall;
    free(parts);
}

void judge_overall(const Alignment *alignment, const Shift *shifts, Findings *findings[2])
{
    const Run *after = alignment->run[AFTER];
    Finding endpoints = {KIND_ENDPOINT, .problem = PROBLEM_SLOW, .ratio = INFINITY, .change = CHANGE_NEW};
    Finding fabric = {KIND_RAIL, .problem = PROBLEM_SLOW, DIRECTION_BOTH, INFINITY, .change = CHANGE_NEW};
    bool one_tool = run_is_mpigraph(alignment->run[BEFORE]) == run_is_mpigraph(after);
    for (size_t i = 0; i < alignment->pair_count; i++) {
        const MapPair *maps = &alignment->pairs[i];
        if (maps->obstacle || !shifts[i].members || map_host_count(after, maps->map[AFTER], 2) == 1 ||
            !is_heaviest_of_its_sweep(alignment, maps->map[AFTER]) ||
            is_blamed_as_a_whole(findings[AFTER], maps->index[AFTER]))
            continue;
        double step = 1 + fmax(one_tool ? LEAST_CHANGE : LEAST_CHANGE_BETWEEN_TOOLS, shifts[i].spread_noise);
        Subject subject = {alignment,
                           maps,
                           &shifts[i],
                           &fabric,
                           &endpoints,
                           map_title(maps->map[AFTER]),
                           step,
                           one_tool,
                           same_rank_order(maps),
                           movement_new(after, maps, findings, step)};
        judge_map(&subject, findings[AFTER]);
        movement_free(&subject.moved);
        free(subject.title);
    }
    publish(fabric, findings[AFTER]);
    publish(endpoints, findings[AFTER]);
}
