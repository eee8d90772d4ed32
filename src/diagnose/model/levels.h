/* The rates around which a set of like parts gather, and how tightly. */
#pragma once

#include <stddef.h>

enum { MOST_LEVELS = 4 };

typedef struct {
    double rates[MOST_LEVELS]; /* falling; there is at least one */
    size_t count;
} Levels;

/* Both functions sort the values, which must be above zero. */

/* The standard deviation of the tightest large group, as a part of its rate. Faults do not widen it. */
double levels_noise(double *values, size_t count);
/* The highest rate that a quarter of the values share, and each lower one that `least_tier` of them do.
 * Values share a rate if they lie within `tolerance` of it. */
Levels levels_find(double *values, size_t count, double tolerance, size_t least_tier);
/* The lowest level that the value does not exceed by more than the tolerance, or else the highest. */
double levels_pick(const Levels *levels, double value, double tolerance);
