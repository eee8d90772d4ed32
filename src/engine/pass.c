#include "engine/pass.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "engine/outages.h"
#include "engine/progress.h"
#include "run/folder.h"

#include <stdlib.h>

#define SECONDS_BETWEEN_SAVES 1.0

typedef struct {
    Meter *meter;
    Run *run;
    Recorder recorder;
    Outages outages;
    Progress progress;
    double last_save;
    size_t lost_at_last_save;
} Pass;

/* Maps whose rounds are measured side by side: the rails of one layer, size and window. */
typedef struct {
    size_t first, end;
    size_t rounds, members;
} Group;

static Group group_from(const Run *run, size_t first)
{
    Group group = {first, first, 0, 0};
    for (; group.end < run->map_count && maps_run_together(&run->maps[first], &run->maps[group.end]);
         group.end++) {
        size_t rounds = schedule_rounds(&run->maps[group.end].schedule);
        group.rounds = rounds > group.rounds ? rounds : group.rounds;
        group.members += map_side(&run->maps[group.end]);
    }
    return group;
}

static bool save(Pass *pass, Error *error)
{
    bool hosts_changed = pass->lost_at_last_save != pass->meter->roster->lost_count;
    pass->lost_at_last_save = pass->meter->roster->lost_count;
    pass->last_save = clock_now();
    return recorder_flush(&pass->recorder, error) &&
           (!hosts_changed || folder_save_manifest(pass->run, pass->recorder.folder, error));
}

static size_t missing_flows(const Pass *pass, const Group *group, size_t round, Record *flows)
{
    Pair *pairs = xcalloc(group->members, sizeof *pairs);
    size_t count = 0;
    for (size_t index = group->first; index < group->end; index++) {
        const Map *map = &pass->run->maps[index];
        size_t planned =
            round < schedule_rounds(&map->schedule) ? schedule_pairs(&map->schedule, round, pairs) : 0;
        for (const Pair *pair = pairs; pair < pairs + planned; pair++)
            if (map_status(map, pair->from, pair->to) == STATUS_UNMEASURED &&
                !outages_given_up(&pass->outages, index, pair->from) &&
                !outages_given_up(&pass->outages, index, pair->to))
                flows[count++] = (Record){.map = (uint32_t)index, .pair = *pair};
    }
    free(pairs);
    return count;
}

static bool measure_group(Pass *pass, const Group *group, Error *error)
{
    Record *flows = xcalloc(group->members, sizeof *flows);
    /* Random halves can repeat a pair, which must then be seen to be measured. */
    bool save_each_round = pass->run->maps[group->first].schedule.pattern == PATTERN_BISECTION;
    bool ok = true;
    for (size_t round = 0; ok && round < group->rounds; round++) {
        size_t count = missing_flows(pass, group, round, flows);
        meter_measure(pass->meter, flows, count);
        outages_book_round(&pass->outages, flows, count);
        for (size_t i = 0; i < count; i++)
            if (flows[i].cell.status != STATUS_UNMEASURED)
                recorder_add(&pass->recorder, flows[i]);
        if (save_each_round || clock_now() - pass->last_save >= SECONDS_BETWEEN_SAVES)
            ok = save(pass, error);
        progress_step(&pass->progress, pass->run->maps[group->first].layer);
    }
    free(flows);
    return ok && save(pass, error);
}

bool pass_measure(Meter *meter, const char *folder, Error *error)
{
    Run *run = meter->roster->run;
    size_t rounds = 0;
    for (Group group = group_from(run, 0); group.first < run->map_count; group = group_from(run, group.end))
        rounds += group.rounds;
    Pass pass = {meter,
                 run,
                 {.run = run, .folder = folder},
                 outages_new(run),
                 progress_start(rounds, meter->settings->quiet),
                 clock_now(),
                 0};
    bool ok = true;
    for (Group group = group_from(run, 0); ok && group.first < run->map_count;
         group = group_from(run, group.end))
        ok = measure_group(&pass, &group, error);
    recorder_free(&pass.recorder);
    outages_free(&pass.outages);
    return ok;
}
