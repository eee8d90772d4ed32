/* Everything that is a matter of speed. docs/diagnosis.md explains the steps. */
#pragma once

#include "diagnose/diagnose.h"

void find_slow_parts(const Inquiry *inquiry, Findings *findings);
