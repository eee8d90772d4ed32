#include "report/view/atlas.h"

#include "base/alloc.h"
#include "base/each.h"

#include <stdlib.h>
#include <string.h>

/* No scale is stretched over mere noise: a healthy fabric must look calm. */
static Scale own_scale(const Plate *plates, Measure measure, Path path)
{
    Quantiles own = plates[measure].summary.paths[path].quantiles;
    float rate = plates[MEASURE_BANDWIDTH].summary.paths[path].quantiles.top;
    switch (measure) {
    case MEASURE_SPREAD:
        return (Scale){0, fmaxf(own.top, rate / 2)};
    case MEASURE_LATENCY:
        return (Scale){fmaxf(own.bottom, 0), fmaxf(own.top, 3 * own.median)};
    case MEASURE_OF_EXPECTED:
        return (Scale){0, 1};
    case MEASURE_CHANGE:
        return (Scale){0.5F, 1.5F};
    default:
        return (Scale){0, fmaxf(rate, plates[MEASURE_BEFORE].summary.paths[path].quantiles.top)};
    }
}

static void fill_plates(const Report *report, size_t map, const Expected *expected, Plate *plates)
{
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        Plate *plate = &plates[measure];
        plate->field = (Field){report, map, measure, expected};
        if (!field_exists(&plate->field))
            continue;
        plate->summary = summary_of(&plate->field);
        plate->exists = measure == MEASURE_BANDWIDTH || measure == MEASURE_BEFORE ||
                        measure == MEASURE_CHANGE || plate->summary.paths[plate->summary.main].values;
    }
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        for (Path path = 0; path < PATH_COUNT; path++) {
            Scale scale = own_scale(plates, measure, path);
            plates[measure].scales[path] =
                scale.high > scale.low && isfinite(scale.high) ? scale : (Scale){0, 1};
        }
    }
}

static void share_scales(Atlas *atlas, size_t map)
{
    const Run *run = atlas->report->run;
    const Map *own = &run->maps[map];
    Plate *plates = atlas->plates[map];
    FOR_EACH (const Map, other, run->maps, run->map_count) {
        if (other->size != own->size || other->window != own->window || other->role != own->role ||
            strcmp(other->layer, own->layer) != 0)
            continue;
        const Scale *scales = atlas->plates[other - run->maps][MEASURE_BANDWIDTH].scales;
        for (Path path = 0; path < PATH_COUNT; path++)
            if (scales[path].high > plates[MEASURE_BANDWIDTH].scales[path].high)
                plates[MEASURE_BANDWIDTH].scales[path] = plates[MEASURE_BEFORE].scales[path] = scales[path];
    }
}

static void fill_sweep(Atlas *atlas, size_t index)
{
    const Report *report = atlas->report;
    const Sweep *sweep = &atlas->sweeps[index];
    atlas->expected[index] =
        expected_new(&(Inquiry){report->run, report->expect, report->topology}, sweep->lead);
    FOR_EACH (const size_t, map, sweep->maps, sweep->count)
        fill_plates(report, *map, *map == sweep->lead ? &atlas->expected[index] : NULL, atlas->plates[*map]);
    const Plate *lead = &atlas->plates[sweep->lead][MEASURE_BANDWIDTH];
    atlas->medians[index] = summary_by_member(&lead->field, lead->summary.main);
}

Atlas atlas_new(const Report *report)
{
    Atlas atlas = {report, xcalloc(report->run->map_count, sizeof *atlas.plates)};
    atlas.sweeps = sweeps_find(report, &atlas.sweep_count);
    atlas.medians = xcalloc(atlas.sweep_count, sizeof *atlas.medians);
    atlas.expected = xcalloc(atlas.sweep_count, sizeof *atlas.expected);
    for (size_t sweep = 0; sweep < atlas.sweep_count; sweep++)
        fill_sweep(&atlas, sweep);
    for (size_t map = 0; map < report->run->map_count; map++)
        share_scales(&atlas, map);
    return atlas;
}

void atlas_free(Atlas *atlas)
{
    for (size_t i = 0; i < atlas->sweep_count; i++) {
        free(atlas->medians[i]);
        expected_free(&atlas->expected[i]);
    }
    free(atlas->expected);
    free(atlas->medians);
    sweeps_free(atlas->sweeps, atlas->sweep_count);
    free(atlas->plates);
}
