/* Findings for pairs that were dead or delivered wrong data, and for hosts that fell silent. */
#pragma once

#include "diagnose/diagnose.h"

void find_failures(const Inquiry *inquiry, Findings *findings);
