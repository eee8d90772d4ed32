/* A row for each ordered pair of each map. */
#pragma once

#include "report/report.h"

void csv_write(const Report *report, FILE *out);
