/* From a run to findings. Pure: no I/O and no MPI. */
#pragma once

#include "diagnose/findings.h"
#include "topology/topology.h"

typedef struct {
    const Run *run;
    double expect;            /* what a healthy link should carry in bytes a second, or 0 */
    const Topology *topology; /* or NULL */
} Inquiry;

Findings diagnose(const Inquiry *inquiry);
