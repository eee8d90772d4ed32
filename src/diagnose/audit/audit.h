/* What a topology dump shows by itself, with no measurement. A part is only ever judged against its like. */
#pragma once

#include "diagnose/findings.h"
#include "topology/topology.h"

Findings audit(const Topology *topology);
