/* A topology from the SLURM_TOPOLOGY_ADDR that srun gives each task. */
#pragma once

#include "topology/topology.h"

typedef struct {
    const char *host;
    const char *address; /* "core.leaf2.n07", or NULL */
    const char *pattern; /* "switch.switch.node", or NULL */
} SlurmAddress;

/* NULL unless two hosts or more have a switch or block in an address of their own. */
Topology *slurm_addresses_read(const SlurmAddress *addresses, size_t count);
