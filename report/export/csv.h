/* A row for each ordered pair of each map. */
#pragma once

#include "run/run.h"

#include <stdio.h>

void csv_write(const Run *run, FILE *out);
