/* The paths from a leaf to an adapter that are slow for another reason than contention. */
#pragma once

#include "diagnose/slow/islands.h"

typedef struct {
    uint32_t leaf, to;
    Bundle seen;
    double ratio;   /* what the path can carry, as far as is known */
    bool confirmed; /* slow alone too */
    bool explained;
} SlowBundle;

/* Probes a few, and if one proves slow, many. The caller frees the list. */
SlowBundle *slow_bundles_find(Study *study, const Residue *residue, const Islands *islands, size_t *count);
