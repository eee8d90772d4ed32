/* Rank 0's lines, out of a log in which a launcher has labelled and split them. */
#pragma once

#include "base/lines.h"

/* The label is what precedes `opening` on its line: "0: " from srun -l, "[1,0]<stdout>:" from Open MPI's
 * --tag-output, a time stamp. Lines without it pass through as they are. */
bool launcher_log_read(const char *path, uint64_t limit, const char *opening, LineReader reader, void *state,
                       Error *error);
