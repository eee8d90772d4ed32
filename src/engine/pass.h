/* One pass over the run's maps: every round of every schedule, for the pairs that have no result yet. */
#pragma once

#include "engine/turn.h"

/* Fails only if results cannot be saved. */
bool pass_measure(Meter *meter, const char *folder, Error *error);
