/* Failures that say only that two ports were never meant to talk over RDMA. */
#pragma once

#include "diagnose/failures/scene.h"

/* Takes two kinds out of `dead`, and notes them: those between two rails that no pair of a cross-rail map
 * joins, and those of a storage or management rail on which no pair works. */
void set_aside_unconnected(const Scene *scene, Incidents *dead, Findings *findings);
