/* The branches whose uplinks would explain the slow paths, the one that explains most first. */
#pragma once

#include "diagnose/slow/slow_bundles.h"

enum { MOST_LEADS = 32 };

typedef struct {
    uint32_t branch, rival; /* the rival explains as much, or is NOWHERE */
    double ratio;
    size_t bundles, outward, confirmed, strays;
    bool several_targets, several_far_leaves;
    Direction direction;
} Lead;

typedef struct {
    Study *study;
    const Layout *layout;
    SlowBundle *bundles;
    size_t count;
    double *scores; /* for each branch */
    Lead leads[MOST_LEADS];
    size_t lead_count;
} Search;

/* Fills in the leads, for the search's bundles. */
void branch_search(Search *search);

bool branch_is_top(const Layout *layout, uint32_t branch);
/* How the path from a leaf to an adapter crosses the branch's uplinks; the top's are its downlinks. */
Direction branch_crossing(const Layout *layout, uint32_t branch, uint32_t leaf, uint32_t to);
