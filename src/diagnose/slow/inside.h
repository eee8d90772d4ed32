/* Paths between the ranks of one host, each compared with the same path on the other hosts. */
#pragma once

#include "diagnose/slow/retest.h"

void find_slow_insides(Study *study);
