/* The short verdict that ends a run. */
#pragma once

#include "report/view/atlas.h"

/* `folder` is NULL if the report could not be written. */
void terminal_print(const Atlas *atlas, const char *folder, FILE *out);
