/* Which switches are leaves, and which stand above them. */
#pragma once

#include "topology/topology.h"

/* Sets each node's level, and the topology's top level. The nodes' links must be listed. */
void levels_assign(Topology *topology);
