/* What follows a layer's maps: its last facts, and the step that all of its stations take together. */
#pragma once

#include "engine/stations.h"
#include "engine/turn.h"

/* On rank 0. A result goes into the run's extras, and a failure into its notes. */
void teamwork_conduct(Meter *meter);

/* On every rank: OPERATION_TICKET and OPERATION_TEAMWORK. */
bool teamwork_make_ticket(const Stations *stations, const Call *call, Bytes *reply, Error *error);
json_t *teamwork_take_part(Control *control, Stations *stations, const Call *call, Error *error);
