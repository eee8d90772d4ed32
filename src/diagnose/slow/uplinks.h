/* Switches with a slow uplink, where no route says which. */
#pragma once

#include "diagnose/slow/islands.h"

/* Returns whether it accused any. The strays that they explain leave the residue. */
bool find_slow_uplinks(Study *study, Residue *residue, const Islands *islands);
