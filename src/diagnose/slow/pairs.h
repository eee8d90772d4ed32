/* Slow paths that nothing larger explains. */
#pragma once

#include "diagnose/slow/islands.h"

void find_slow_pairs(Study *study, Residue *residue, const Islands *islands);
