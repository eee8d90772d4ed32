/* index.html: the files of share/page with the run's data inside. */
#pragma once

#include "report/view/atlas.h"

/* A FileWriter for an Atlas. */
bool page_write(FILE *out, const void *atlas);
