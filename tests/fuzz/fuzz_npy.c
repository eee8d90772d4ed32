/* A matrix that opens lies wholly inside its file. */
#include "run/matrix.h"
#include "support.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    for (CellType type = CELL_FLOAT32; type <= CELL_UINT8; type++) {
        for (size_t side = 2; side <= 3; side++) {
            Matrix matrix;
            size_t bytes = side * side * matrix_cell_bytes(type);
            if (matrix_open(&matrix, path, type, side, &(Error){""}))
                REQUIRE(bytes <= size && memcmp(matrix.cells, data + size - bytes, bytes) == 0);
            matrix_free(&matrix);
        }
    }
    return 0;
}
