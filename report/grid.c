#include "report/grid.h"

#include "base/alloc.h"

#include <stdlib.h>

Grid grid_reduce(const Run *run, const Map *map, size_t most_side)
{
    size_t members = map_side(map), block = (members + most_side - 1) / most_side;
    size_t side = (members + block - 1) / block;
    Grid grid = {side, block, xcalloc(side * side, sizeof(float)), xcalloc(side * side, 1), 0};
    double tops[2] = {0, 0};
    for (size_t at = 0; at < side * side; at++)
        grid.values[at] = NAN;
    for (size_t from = 0; from < members; from++) {
        for (size_t to = 0; to < members; to++) {
            size_t at = from / block * side + to / block;
            Status status = map_status(map, from, to);
            double rate = map_bandwidth(map, from, to), *top = &tops[map_crosses_network(run, map, from, to)];
            if (status > grid.statuses[at])
                grid.statuses[at] = (uint8_t)status;
            if (rate < grid.values[at] || isnan(grid.values[at]))
                grid.values[at] = (float)rate;
            if (rate > *top)
                *top = rate;
        }
    }
    grid.top = tops[true] > 0 ? tops[true] : tops[false];
    return grid;
}

void grid_free(Grid *grid)
{
    free(grid->values);
    free(grid->statuses);
}
