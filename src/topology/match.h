/* The indexes behind topology_find_guid and topology_match. */
#pragma once

#include "topology/topology.h"

/* Builds them, and marks the switches whose names repeat. */
void match_prepare(Topology *topology);
