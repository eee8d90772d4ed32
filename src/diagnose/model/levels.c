#include "diagnose/model/levels.h"

#include <math.h>
#include <stdlib.h>

static int falling(const void *one, const void *other)
{
    double a = *(const double *)one, b = *(const double *)other;
    return (a < b) - (a > b);
}

double levels_noise(double *values, size_t count)
{
    enum { FEWEST = 3 };
    qsort(values, count, sizeof *values, falling);
    /* The middle 40% of a normal distribution is one deviation wide. */
    size_t span = 2 * count / 5 > FEWEST ? 2 * count / 5 : FEWEST;
    double width = count > span ? INFINITY : 0;
    for (size_t i = 0; i + span < count; i++)
        width = fmin(width, log(values[i] / values[i + span]));
    return width;
}

/* How many of the sorted values reach `least`. */
static size_t count_from(const double *values, size_t count, double least)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (values[middle] >= least)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

Levels levels_find(double *values, size_t count, double tolerance, size_t least_tier)
{
    qsort(values, count, sizeof *values, falling);
    Levels levels = {{values[count / 2]}, 0};
    for (size_t first = 0; first < count && levels.count < MOST_LEVELS;) {
        size_t end = count_from(values, count, values[first] * (1 - tolerance));
        if (end - first < (levels.count ? least_tier : (count + 3) / 4)) {
            first++;
            continue;
        }
        /* The first window may have caught only the group's upper edge. */
        end = count_from(values, count, values[(first + end - 1) / 2] * (1 - tolerance));
        double rate = levels.rates[levels.count++] = values[(first + end - 1) / 2];
        first = count_from(values, count, rate * (1 - tolerance));
    }
    levels.count += !levels.count;
    return levels;
}

double levels_pick(const Levels *levels, double value, double tolerance)
{
    size_t at = 0;
    while (at + 1 < levels->count && value * (1 - tolerance) <= levels->rates[at + 1])
        at++;
    return levels->rates[at];
}
