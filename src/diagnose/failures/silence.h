/* Hosts that stopped answering, and why a run is not whole. */
#pragma once

#include "diagnose/failures/scene.h"

/* The hosts to go on without. If all but rank 0's host, or its leaf's, fell silent, it is those that were cut
 * off. */
Strings silence_hosts_to_blame(const Inquiry *inquiry);

/* A host that is going down may still report the timeouts of its last turn. Those accuse no link or path. */
void set_aside_last_turns(const Scene *scene, Incidents *dead);

void find_silence(const Inquiry *inquiry, Findings *findings);
