/* The short verdict that ends a run. */
#pragma once

#include "report/report.h"

/* `folder` is NULL if the report could not be written. */
void terminal_print(const Report *report, const char *folder, FILE *out);
