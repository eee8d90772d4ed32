/* Ports and GPUs that are down or missing, and layers that do not start, on hosts whose peers have them. */
#pragma once

#include "diagnose/findings.h"

void find_absences(const Run *run, Findings *findings);
