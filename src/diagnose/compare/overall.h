/* Changes that neither run shows by itself. */
#pragma once

#include "diagnose/compare/shift.h"

/* Adds findings for a fabric that became slower everywhere and for endpoints that fell unblamed, and notes
 * for changes that need no action. `shifts` goes with the alignment's pairs; `findings` are both runs', by
 * Side. */
void judge_overall(const Alignment *alignment, const Shift *shifts, Findings *findings[2]);
