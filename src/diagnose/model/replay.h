/* Goes through a map again turn by turn: which flows crossed the network together, and what each link
 * carried. */
#pragma once

#include "diagnose/model/band.h"
#include "diagnose/model/layout.h"

typedef struct {
    Pair pair;
    uint32_t from, to; /* adapters */
    float rate;
    bool opposed; /* by chance it shared its connection with the reverse flow, which can halve both */
    const Route *route;
} Flow;

typedef struct {
    float sum, least, most;
    uint32_t flows;
} Load;

typedef struct {
    const Layout *layout;
    Flow *flows; /* this turn's, but only those with a value */
    size_t count;
    Load *loads;    /* for each link */
    uint32_t *busy; /* the links that carry something */
    size_t busy_count;

    size_t next_round, stride;
    Pair *waiting; /* of the current round */
    size_t waiting_count;
    uint32_t *targets; /* whom each member sends to in this turn */
    uint32_t *history; /* the same for each earlier round, where a pattern can repeat a pair */
    Route *routes;     /* the last one to each member */
    Band rates, spreads;
} Replay;

Replay replay_start(const Layout *layout);
/* Of a very large shift pattern, takes only some two thousand rounds, and all those between near neighbours.
 */
Replay replay_sample(const Layout *layout);
/* Moves to the next turn that has a flow. At the end it frees the replay and returns false. */
bool replay_next(Replay *replay);

/* What the link is proven to carry. The sum can overstate that: a flow speeds up when another has finished.
 */
static inline float load_proven(const Load *load)
{
    float together = load->least * (float)load->flows;
    return together > load->most ? together : load->most;
}
