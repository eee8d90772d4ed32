/* Groups of adapters that are fast among themselves and never with the rest: a slower tier of the fabric. */
#pragma once

#include "diagnose/slow/residue.h"

typedef struct {
    const uint32_t *of; /* each adapter's island */
    uint32_t *sizes;
    uint32_t count;  /* of those with several adapters */
    double crossing; /* the usual ratio between them */
    bool by_design;  /* rather than a few leaves that are cut off from all the others */
} Islands;

Islands islands_find(const Study *study, const Residue *residue);
void islands_free(Islands *islands);
/* Whether the design accounts for such a ratio between two adapters. */
bool islands_explain(const Islands *islands, uint32_t from, uint32_t to, double ratio);
void islands_note(const Study *study, const Islands *islands);
