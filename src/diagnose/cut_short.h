/* An mpiGraph log that is cut short lacks flows that did run, and shared links with those that it has. */
#pragma once

#include "diagnose/findings.h"

/* Turns into notes the findings that those missing flows could have caused. */
void withdraw_unproven(const Run *run, Findings *findings);
