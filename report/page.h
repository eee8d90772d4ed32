/* index.html: the files of share/page with the run's data inside. */
#pragma once

#include "report/report.h"

/* A FileWriter for a Report. */
bool page_write(FILE *out, const void *report);
