/* Reads a matrix along its diagonals. A round has one cell in each row, so in a large map every cell is a
 * page away from the last. A band fetches the cells of the next rounds with each, and keeps them in the
 * rounds' order. */
#pragma once

#include "run/run.h"

enum { BAND_WIDTH = 32 };

typedef struct {
    const Map *map;
    MatrixKind kind;
    size_t pitch;    /* between diagonals */
    uint32_t *first; /* for each row: the first of the diagonals that are held */
    float *values;   /* a diagonal after another */
} Band;

Band band_new(const Map *map, MatrixKind kind);
void band_free(Band *band);
void band_fetch(Band *band, uint32_t row, uint32_t first);

/* What map_value gives. */
static inline float band_value(Band *band, Pair pair)
{
    size_t side = map_side(band->map);
    uint32_t diagonal = (uint32_t)(pair.to >= pair.from ? pair.to - pair.from : side + pair.to - pair.from);
    uint32_t place = diagonal % BAND_WIDTH;
    if (band->first[pair.from] != diagonal - place)
        band_fetch(band, pair.from, diagonal - place);
    return band->values[place * band->pitch + pair.from];
}
