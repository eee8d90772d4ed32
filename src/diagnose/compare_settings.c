#include "diagnose/compare_settings.h"

#include "base/alloc.h"
#include "base/stats.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Settings that a map carries itself, or that choose what is measured and not how. Any other, such as a
 * transport's, may change a rate. */
static const char *const harmless_settings[] = {
    "size",    "window",      "pattern",    "both-ways", "seed",         "iters",       "layers",
    "rails",   "cross-rails", "quick",      "timeout",   "confirm-time", "budget",      "duration",
    "exclude", "expect",      "cuda-aware", "gpu-first", "mpi-first",    "collectives", "collective-size",
};

static double doublings(uint64_t one, uint64_t other)
{
    return one == other ? 0 : fabs(log2(((double)one + 1) / ((double)other + 1)));
}

double load_distance(const Map *one, const Map *other)
{
    return doublings(one->size, other->size) + doublings(one->window, other->window) +
           (one->schedule.pattern != other->schedule.pattern);
}

double members_a_host(const Run *run, const Map *map)
{
    double *counts = xcalloc(run->host_count, sizeof *counts);
    for (size_t member = 0; member < map_side(map); member++)
        counts[map_endpoint(run, map, member)->host]++;
    for (size_t host = 0; host < run->host_count; host++)
        counts[host] = counts[host] > 0 ? counts[host] : NAN;
    double usual = stats_median(counts, run->host_count);
    free(counts);
    return usual;
}

/* An MPI that chose its own way may have used several of these rails at once. */
static bool is_one_of_several_rails(const Run *run, const Map *map)
{
    for (const Map *other = run->maps; other < run->maps + run->map_count; other++)
        if (strcmp(other->layer, map->layer) == 0 && strcmp(other->rail, map->rail) != 0)
            return true;
    return false;
}

static const char *other_setting(const Run *before, const Run *after)
{
    const Strings harmless = {(char **)harmless_settings, COUNT_OF(harmless_settings)};
    const char *name;
    json_t *value;
    json_object_foreach (after->settings, name, value) {
        json_t *earlier = json_object_get(before->settings, name);
        if (earlier && !json_equal(earlier, value) && strings_find(&harmless, name) < 0)
            return name;
    }
    return NULL;
}

const char *settings_obstacle(const Run *before, const Map *earlier, const Run *after, const Map *later)
{
    if (earlier->size != later->size)
        return "message size";
    if (earlier->window != later->window)
        return "window";
    if (earlier->schedule.pattern != later->schedule.pattern)
        return "pattern";
    /* mpiGraph always runs both ways at once, which in the shift pattern touches one round only. */
    if (earlier->schedule.both_ways != later->schedule.both_ways &&
        (later->schedule.pattern != PATTERN_SHIFT || map_side(earlier) == 2 || map_side(later) == 2))
        return "whether both directions ran at once";
    if (members_a_host(before, earlier) != members_a_host(after, later))
        return "ranks a host";
    if ((!*earlier->rail && *later->rail && is_one_of_several_rails(after, later)) ||
        (*earlier->rail && !*later->rail && is_one_of_several_rails(before, earlier)))
        return "whether they were held to one rail";
    return other_setting(before, after);
}
