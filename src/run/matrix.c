#include "run/matrix.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "matrices and messages are little-endian");

size_t matrix_cell_bytes(CellType type)
{
    return type == CELL_FLOAT32 ? sizeof(float) : 1;
}

/* Version 1.0, spelled and padded as NumPy does, so that a matrix saved again from Python still opens. */
static void make_header(char header[NPY_HEADER_BYTES], CellType type, size_t side)
{
    static const char start[] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER_BYTES - 10, 0};
    char *end = mempcpy(header, start, sizeof start);
    end += sprintf(end, "{'descr': '%s', 'fortran_order': False, 'shape': (%zu, %zu), }",
                   type == CELL_FLOAT32 ? "<f4" : "|u1", side, side);
    memset(end, ' ', (size_t)(header + NPY_HEADER_BYTES - end));
    header[NPY_HEADER_BYTES - 1] = '\n';
}

static void *blank_cells(CellType type, size_t count)
{
    void *cells = calloc(count + 1, matrix_cell_bytes(type));
    for (size_t i = 0; cells && type == CELL_FLOAT32 && i < count; i++)
        ((float *)cells)[i] = NAN;
    return cells;
}

bool matrix_allocate(Matrix *matrix, CellType type, size_t side, Error *error)
{
    *matrix = (Matrix){.cells = blank_cells(type, side * side), .type = type, .side = side};
    return matrix->cells || FAIL(error, "not enough memory for a matrix of %s",
                                 format_size(side * side * matrix_cell_bytes(type)).text);
}

static bool map_file(Matrix *matrix, int file, const char *path, Error *error)
{
    char expected[NPY_HEADER_BYTES], found[NPY_HEADER_BYTES];
    make_header(expected, matrix->type, matrix->side);
    size_t bytes = NPY_HEADER_BYTES + matrix->side * matrix->side * matrix_cell_bytes(matrix->type);
    struct stat status;
    if (read(file, found, sizeof found) == sizeof found && memcmp(found, expected, sizeof found) != 0)
        return FAIL(error, "%s is not the %zu x %zu %s matrix that run.json describes", path, matrix->side,
                    matrix->side, matrix->type == CELL_FLOAT32 ? "float32" : "uint8");
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return FAIL(error, "%s is not a plain file", path);
    if ((size_t)status.st_size != bytes)
        return FAIL(error, "%s is %s: it has %lld bytes, not %zu", path,
                    (size_t)status.st_size < bytes ? "cut short" : "too long", (long long)status.st_size,
                    bytes);
    void *mapping = mmap(NULL, bytes, PROT_READ, MAP_SHARED, file, 0);
    if (mapping == MAP_FAILED)
        return FAIL(error, "cannot map %s: %s", path, strerror(errno));
    matrix->mapping = mapping;
    matrix->mapping_bytes = bytes;
    matrix->cells = (char *)mapping + NPY_HEADER_BYTES;
    return true;
}

bool matrix_open(Matrix *matrix, const char *path, CellType type, size_t side, Error *error)
{
    *matrix = (Matrix){.type = type, .side = side};
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    bool ok = map_file(matrix, file, path, error);
    close(file);
    return ok;
}

static bool write_matrix(FILE *out, const void *content)
{
    const Matrix *matrix = content;
    char header[NPY_HEADER_BYTES];
    make_header(header, matrix->type, matrix->side);
    size_t row_bytes = matrix->side * matrix_cell_bytes(matrix->type);
    void *blank = blank_cells(matrix->type, matrix->side);
    bool ok = blank && fwrite(header, sizeof header, 1, out) == 1;
    for (size_t row = 0; ok && row < matrix->side; row++)
        ok = fwrite(matrix->cells ? (char *)matrix->cells + row * row_bytes : blank, row_bytes, 1, out) == 1;
    free(blank);
    return ok;
}

bool matrix_save(const Matrix *matrix, const char *folder, const char *name, Error *error)
{
    return file_replace(folder, name, write_matrix, matrix, error);
}

void matrix_free(Matrix *matrix)
{
    if (matrix->mapping)
        munmap(matrix->mapping, matrix->mapping_bytes);
    else
        free(matrix->cells);
    *matrix = (Matrix){0};
}
