/* Adapters that send or receive more slowly than their peers. */
#pragma once

#include "diagnose/findings.h"

void find_slow_endpoints(const Run *run, size_t map, Findings *findings);
