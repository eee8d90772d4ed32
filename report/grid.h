/* A map's bandwidth, reduced to a size that can be drawn. A cell shows the worst of its pairs, so that one
 * bad link never vanishes. */
#pragma once

#include "run/run.h"

typedef struct {
    size_t side;
    size_t block; /* members to a row or column */
    float *values;
    uint8_t *statuses;
    double top; /* the best rate between hosts, or inside one if no pair crossed the network */
} Grid;

Grid grid_reduce(const Run *run, const Map *map, size_t most_side);
void grid_free(Grid *grid);
