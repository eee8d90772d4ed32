#include "diagnose/model/band.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { LINE_VALUES = 64 / sizeof(float) };

Band band_new(const Map *map, MatrixKind kind)
{
    /* An odd number of cache lines, or a row's values would compete for one place in the cache. */
    size_t side = map_side(map), pitch = ((side / LINE_VALUES + 1) | 1) * LINE_VALUES;
    Band band = {map, kind, pitch, xcalloc(side, sizeof(uint32_t)),
                 xcalloc(BAND_WIDTH * pitch, sizeof(float))};
    memset(band.first, 0xff, side * sizeof(uint32_t));
    return band;
}

void band_free(Band *band)
{
    free(band->first);
    free(band->values);
}

void band_fetch(Band *band, uint32_t row, uint32_t first)
{
    size_t side = map_side(band->map), column = (row + first) % side;
    for (size_t place = 0; place < BAND_WIDTH; place++) {
        band->values[place * band->pitch + row] = (float)map_value(band->map, band->kind, row, column);
        column = column + 1 < side ? column + 1 : 0;
    }
    band->first[row] = first;
}
