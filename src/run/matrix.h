/* A square matrix, [from][to], in memory or mapped from a NumPy .npy file. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef enum { CELL_FLOAT32, CELL_UINT8 } CellType;

/* Where the cells begin in the files that this program writes. */
enum { NPY_HEADER_BYTES = 128 };

typedef struct {
    void *cells;
    CellType type;
    size_t side;
    void *mapping; /* NULL for a matrix in memory */
    size_t mapping_bytes;
} Matrix;

size_t matrix_cell_bytes(CellType type);

/* A blank matrix: NaN, or zero for bytes. */
bool matrix_allocate(Matrix *matrix, CellType type, size_t side, Error *error);
/* Maps the file read-only. What is later written to the file shows in the matrix. */
bool matrix_open(Matrix *matrix, const char *path, CellType type, size_t side, Error *error);
/* Writes the matrix, or a blank one of its type and side if it has no cells. */
bool matrix_save(const Matrix *matrix, const char *folder, const char *name, Error *error);
void matrix_free(Matrix *matrix);
