/* A rail, or the whole fabric, that is slow everywhere: beside the other rails, or beside --expect. */
#pragma once

#include "diagnose/slow/study.h"

/* `study` is one of `all`. */
void find_slow_rail(Study *study, const Study *all, size_t count, double expect);
