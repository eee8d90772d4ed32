/* The paths between one host's GPUs, judged apart from the network. */
#pragma once

#include "diagnose/findings.h"

void find_slow_inside_hosts(const Run *run, Findings *findings);
