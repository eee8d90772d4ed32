/* The slow flows that no healthy link explains, listed under the links that could: those that never carried
 * what they should, and were at their own most in that turn. */
#pragma once

#include "diagnose/slow/retest.h"

enum { DEPTH_STEPS = 100 };

typedef struct {
    uint32_t from, to; /* adapters */
    Route suspects;    /* the links that could explain it */
    float weight;      /* flows that shared a link in one turn count as one */
    bool settled;
} Witness;

typedef struct {
    uint32_t *witnesses, count;
    uint32_t open; /* how many are not settled */
    bool near;     /* one of them never left its leaf */
} Docket;

typedef struct {
    Witness *items;
    size_t count;
    Docket *dockets; /* for each link */
    uint32_t link_count;
    /* Of the flows that cross no doubtful link: all, and the unexplained ones by their rate in percent. */
    size_t bystanders, unexplained[DEPTH_STEPS + 1];
    double clearly_unexplained; /* the part of them that is clearly slow */
} Witnesses;

Witnesses witnesses_gather(const Study *study);
void witnesses_free(Witnesses *witnesses);
/* Takes the link's witnesses as explained. */
void witnesses_settle(Witnesses *witnesses, uint32_t link);
/* How often a flow falls to this ratio or below, for no known reason, where nothing is suspect. */
double witnesses_background(const Witnesses *witnesses, double ratio);
/* A trial across a link between switches that avoids the other suspects, as far as any can. */
Trial witnesses_trial(const Study *study, const Witnesses *witnesses, uint32_t link);
