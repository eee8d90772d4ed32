#include "diagnose/failures/scene.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/stats.h"
#include "diagnose/model/layout.h"

#include <stdlib.h>

enum { MOST_INCIDENTS = 1 << 18, EPISODES_LISTED = 8 };

Scene scene_open(const Inquiry *inquiry, size_t index)
{
    Layout layout = layout_new(inquiry, index, false);
    size_t side = map_side(layout.map);
    Scene scene = {layout.run,
                   layout.topology,
                   index,
                   layout.map,
                   xcalloc(side, sizeof(uint32_t)),
                   xcalloc(side, sizeof(LinkId))};
    for (size_t member = 0; member < side; member++) {
        const Adapter *adapter = &layout.adapters[layout.adapter_of[member]];
        scene.adapters[member] = adapter->members[0];
        scene.links[member] = adapter->leaf == NOWHERE ? NO_LINK : adapter->match.link;
    }
    layout_free(&layout);
    return scene;
}

void scene_close(Scene *scene)
{
    free(scene->adapters);
    free(scene->links);
}

uint32_t scene_leaf(const Scene *scene, uint32_t member)
{
    return scene->links[member] == NO_LINK ? NO_NODE : link_to(scene->topology, scene->links[member]).node;
}

void incidents_add(Incidents *incidents, Incident incident)
{
    if (incidents->count < MOST_INCIDENTS)
        *APPEND(incidents->items, incidents->count) = incident;
}

static bool is_failure(Status status, bool dead)
{
    return dead ? status_is_dead(status) : status == STATUS_CORRUPT;
}

/* Shift by shift, so that a list that is cut off still shows every member. */
static void add_failed_cells(const Map *map, bool dead, Incidents *incidents)
{
    uint32_t side = (uint32_t)map_side(map);
    for (uint32_t shift = 1; shift < side && incidents->count < MOST_INCIDENTS; shift++)
        for (uint32_t from = 0; from < side; from++)
            if (is_failure(map_status(map, from, (from + shift) % side), dead))
                incidents_add(incidents, (Incident){{from, (from + shift) % side}, NAN, NAN});
}

static bool has_failed_cell(const Map *map)
{
    const uint8_t *statuses = map->matrices[MATRIX_STATUS].cells;
    uint8_t seen = 0;
    for (size_t i = 0; i < map_side(map) * map_side(map); i++)
        seen |= statuses[i];
    return seen > STATUS_OK;
}

bool map_has_incidents(const Run *run, size_t map)
{
    for (size_t i = 0; i < run->observation_count; i++)
        if (run->observations[i].map == map &&
            (run->observations[i].occasion == OBSERVED_IN_SOAK || run->observations[i].status != STATUS_OK))
            return true;
    return has_failed_cell(&run->maps[map]);
}

Incidents incidents_of_failure(const Scene *scene, bool dead)
{
    Incidents incidents = {0};
    add_failed_cells(scene->map, dead, &incidents);
    const Run *run = scene->run;
    /* A probe that finds a pair dead is an answer to an incident, not another. */
    FOR_EACH (const Observation, seen, run->observations, run->observation_count)
        if (seen->map == scene->index && is_failure(seen->status, dead) &&
            !(dead && seen->occasion == OBSERVED_ALONE))
            incidents_add(&incidents, (Incident){seen->pair, seen->seconds, NAN});
    return incidents;
}

/* A pause of three times the usual gap between incidents ends an episode. */
static double pause_between_episodes(const double *times, size_t count)
{
    double *gaps = xcalloc(count, sizeof *gaps);
    for (size_t i = 0; i < count; i++)
        gaps[i] = i && times[i] > times[i - 1] ? times[i] - times[i - 1] : NAN;
    double pause = fmax(3 * stats_quantile(gaps, count, 0.4), 1);
    free(gaps);
    return pause;
}

static int ascending(const void *one, const void *other)
{
    return (*(const double *)one > *(const double *)other) - (*(const double *)one < *(const double *)other);
}

char *incidents_when(const Run *run, const Incidents *incidents)
{
    double *times = xcalloc(incidents->count, sizeof *times);
    size_t count = 0;
    for (size_t i = 0; i < incidents->count; i++)
        if (!isnan(incidents->items[i].seconds))
            times[count++] = incidents->items[i].seconds;
    qsort(times, count, sizeof *times, ascending);
    double pause = pause_between_episodes(times, count);
    Strings episodes = {0};
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && times[last + 1] - times[last] <= pause)
            last++;
        strings_take(&episodes, round(times[first]) == round(times[last])
                                    ? xformat("%.0f s", times[first])
                                    : xformat("%.0f to %.0f s", times[first], times[last]));
    }
    char *list = strings_join(&episodes, EPISODES_LISTED);
    char *sentence =
        count ? xformat(" That was at %s after the start, %s.", list, run->started) : xstrdup("");
    free(list);
    strings_free(&episodes);
    free(times);
    return sentence;
}
