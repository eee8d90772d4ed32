/* What is left of a map once its bottlenecks are known. A slow flow is either crowded, which means that
 * contention can explain it, or a stray. */
#pragma once

#include "diagnose/slow/bottlenecks.h"
#include "diagnose/slow/bundles.h"

typedef struct {
    uint32_t from, to; /* adapters */
    float ratio;
    bool brief;    /* only some of its windows were this slow */
    bool unshared; /* it is known to have had its links to itself */
    bool isolated; /* that, or no other flow of its turn was as slow */
} Stray;

/* One direction of an adapter, over time. */
typedef struct {
    uint32_t spells; /* runs of strays, with fast flows between them */
    bool slow_now;
    uint32_t fast_partner, remoteness; /* the nearest, or NOWHERE */
} Course;

typedef struct {
    size_t flows, slow_flows, crowded_flows; /* that cross no bottleneck */
    double slow_ratios;                      /* the sum over the slow ones */
    float lowest_crowded;                    /* the lowest ratio that contention explains */

    Stray *strays; /* the slowest first; of very many, only the slowest */
    size_t stray_count;
    Stray worst_crowded[2]; /* where nothing is known of their way; a ratio of 0 means none */
    Bundles bundles;
    Course *courses;   /* for each adapter's link */
    uint32_t *islands; /* for each adapter, the first of those that fast flows join it to */

    /* Turns that send across the whole fabric, and the part of the adapters' rates that they got. */
    size_t wide_turns;
    double wide_sum, wide_worst, wide_best;
} Residue;

/* Also counts and lists the pairs that each bottleneck explains. */
Residue residue_gather(const Study *study, Bottlenecks *bottlenecks);
void residue_free(Residue *residue);
/* Forgets the strays that a finding explains. */
void residue_drop_strays(Residue *residue, bool (*explains)(const void *context, const Stray *),
                         const void *context);
