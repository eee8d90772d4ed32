/* What each pair would have carried on a fabric without faults. */
#pragma once

#include "diagnose/diagnose.h"

/* `expected` is in bytes a second, and `measured` is the map's value for the pair. */
typedef void ExpectedVisitor(void *context, Pair pair, double measured, double expected);

/* Calls `visit` once for each pair that has a value, round by round, in memory that grows only with the
 * members. Each link gets what its like carry, and the flows of a round share the links fairly. Returns
 * whether routes were used: without them, contention between switches is not foreseen. */
bool expected_bandwidths(const Inquiry *inquiry, size_t map, ExpectedVisitor *visit, void *context);
