/* Forwarding tables, as ibroute and dump_fts print them and as OpenSM keeps them in opensm-lfts.dump. */
#pragma once

#include "topology/topology.h"

#include <stdio.h>

#define ROUTES_LARGEST_FILE (64ULL << 30)

/* `path` is a file, or a folder of them. What a damaged table says stays unknown, and gives a note. */
bool routes_read(Topology *topology, const char *path, Error *error);

/* As dump_fts -n does. */
void routes_write(const Topology *topology, FILE *out);
