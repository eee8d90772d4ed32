/* Where a report goes. */
#pragma once

#include "base/error.h"

/* Makes the folder and returns its path: `wanted`, else `own_run`, else "NAME-report" after the last name in
 * `input`. The first two may be NULL. Refuses the folder of a run other than `own_run`. */
char *destination_make(const char *wanted, const char *own_run, const char *input, Error *error);
