/* Findings for links whose rate changed during a soak. */
#pragma once

#include "diagnose/diagnose.h"

/* Call after slow parts are found: one that was slow only at times is flapping instead. */
void find_flapping(const Inquiry *inquiry, Findings *findings);
