/* How the rates of two maps differ, and how much of a difference is noise. */
#pragma once

#include "diagnose/compare/align.h"

/* Ratios are after over before. Noise is a share: 0.05 means that a factor under 1.05 says nothing. */
typedef struct {
    size_t pairs; /* with a value in both */
    double pair_ratio, pair_noise;
    double spread_noise; /* between one pair's windows, in both runs together */
    size_t members;      /* with a level in both */
    double level[2];     /* the median member's, by Side */
    double level_ratio, level_noise;
    double level_ratio_low, level_ratio_high; /* a fifth of the members lie beyond each */
    bool *cables_filled; /* for each of the later topology's: it carried a healthy rate both ways; or NULL */
} Shift;

/* The cables take a replay of the map, so they are looked at only if `earlier` blames one. */
Shift shift_between(const Alignment *alignment, const MapPair *maps, const Findings *earlier);
void shift_free(Shift *shift);

/* Nearly the best that the cells carried: one pair, or with ANY_MEMBER a row, a column or the whole map.
 * Since contention only lowers a value, a line's level hardly depends on routes or rank order. NaN for no
 * value. */
double rate_level(const Run *run, const Map *map, Pair cells);

/* For two members of the later map; NaN unless both runs have a value. */
double pair_ratio(const MapPair *maps, uint32_t from, uint32_t to);
