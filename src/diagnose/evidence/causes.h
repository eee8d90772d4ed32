/* Why a host or one of its ports is slow. */
#pragma once

#include "diagnose/evidence/ports.h"

/* What a finding is about. */
typedef struct {
    const Evidence *evidence;
    size_t host;
    const PortFacts *port; /* or NULL */
    double ratio;
    double carried; /* the best rate among the finding's cells, or NaN */
    bool in_mpi;    /* the MPI layer shows it, whose buffers lie wherever the rank runs */
    bool one_rail;  /* the host's other ports were measured too, and none is slow */
} Suspect;

typedef struct {
    const char *label; /* ends the finding's summary; NULL if there is no cause */
    char *evidence, *action;
    bool of_host; /* rather than of the port or its cable */
} Cause;

typedef Cause (*CauseRule)(const Suspect *suspect);

/* Those that the port's own facts prove. Several may hold. */
Cause cause_slow_link(const Suspect *suspect);
Cause cause_errors(const Suspect *suspect);
Cause cause_slow_pcie(const Suspect *suspect);

/* Those that are only likely, and count if nothing else does. */
Cause cause_management_network(const Suspect *suspect);
Cause cause_far_placement(const Suspect *suspect);
Cause cause_slow_memory(const Suspect *suspect);
Cause cause_congestion(const Suspect *suspect);

bool host_memory_is_slow(const Evidence *evidence, size_t host);
/* The management interface that carried the host's MPI traffic, or NULL. */
const char *host_management_carrier(const Host *host);
