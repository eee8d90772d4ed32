/* Could contention explain a slow flow whose route is unknown? Only if flows no faster than it, which leave
 * or enter the same branch in the same turn, add up to a full cable. */
#pragma once

#include "diagnose/slow/study.h"

typedef struct Crowd Crowd;
typedef struct {
    const Study *study;
    const Replay *replay; /* whose turn was counted */
    Crowd *crowds; /* out of and into each branch; then of the flows with an unplaced end; then of all */
    uint32_t *used;
    size_t used_count;
} Crowding;

Crowding crowding_new(const Study *study);
void crowding_free(Crowding *crowding);
void crowding_count(Crowding *crowding, const Replay *replay);

/* The fullest that those flows could make one of the flow's cables, where 1 is full. */
float crowding_on_path(const Crowding *crowding, const Flow *flow);
/* Whether no other flow in the whole fabric is about as slow, or slower. */
bool crowding_is_slowest(const Crowding *crowding, const Flow *flow);
/* Whether a slow flow with an unknown route leaves or enters one of the flow's leaves. */
bool crowding_has_unrouted(const Crowding *crowding, const Flow *flow);
