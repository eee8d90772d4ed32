/* How much of a run the topology covers. */
#pragma once

#include "diagnose/diagnose.h"

void note_coverage(const Inquiry *inquiry, Findings *findings);
/* What was wrong with the files that the topology came from. */
void note_topology_files(const Topology *topology, Findings *findings);
