/* Faults that are not a matter of speed: silent hosts, dead pairs and endpoints, and wrong data. */
#pragma once

#include "diagnose/findings.h"

void find_failures(const Run *run, Findings *findings);
