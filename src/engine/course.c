#include "engine/course.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

bool maps_run_together(const Map *one, const Map *other)
{
    return strcmp(one->layer, other->layer) == 0 && one->size == other->size &&
           one->window == other->window && (one->role == RAIL_CROSS) == (other->role == RAIL_CROSS);
}

Course course_new(const Run *run, Rounds *rounds)
{
    Course course = {run, rounds ? rounds : xcalloc(run->map_count, sizeof *rounds)};
    for (size_t i = 0; i < run->map_count; i++) {
        const Map *map = &run->maps[i];
        if (!course.rounds[i].chosen)
            course.rounds[i].count = schedule_rounds(&map->schedule);
        if (i == 0 || !maps_run_together(map - 1, map))
            *APPEND(course.stages, course.stage_count) = (Stage){.first = i};
        Stage *stage = &course.stages[course.stage_count - 1];
        stage->end = i + 1;
        stage->members += map_side(map);
        if (course.rounds[i].count > stage->steps) {
            course.steps += course.rounds[i].count - stage->steps;
            stage->steps = course.rounds[i].count;
        }
    }
    return course;
}

void course_free(Course *course)
{
    for (size_t i = 0; i < course->run->map_count; i++)
        free(course->rounds[i].chosen);
    free(course->rounds);
    free(course->stages);
}

size_t course_flows(const Course *course, const Stage *stage, size_t step, Record *flows)
{
    Pair *pairs = xcalloc(stage->members, sizeof *pairs);
    size_t count = 0;
    for (size_t map = stage->first; map < stage->end; map++) {
        const Rounds *rounds = &course->rounds[map];
        if (step >= rounds->count)
            continue;
        size_t planned = schedule_pairs(&course->run->maps[map].schedule,
                                        rounds->chosen ? rounds->chosen[step] : step, pairs);
        for (size_t i = 0; i < planned; i++)
            flows[count++] = (Record){(uint32_t)map, pairs[i]};
    }
    free(pairs);
    return count;
}
