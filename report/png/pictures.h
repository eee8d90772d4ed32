/* Which PNGs a report has, and their names. */
#pragma once

#include "report/view/atlas.h"

bool pictures_write(const Atlas *atlas, const char *folder, Error *error);
