/* Builds a topology from what Slurm says is under what. */
#pragma once

#include "topology/draft.h"

#include <stdio.h>

/* These find what the draft has already, and add the rest. */
uint32_t slurm_switch(Draft *draft, const char *name);
void slurm_join(Draft *draft, uint32_t lower, uint32_t upper);
void slurm_add_host(Draft *draft, uint32_t leaf, const char *host);

/* As topology.conf. */
void slurm_tree_write(const Topology *topology, FILE *out);
