/* Faults that ports show by themselves, though no measurement was traced to them. */
#pragma once

#include "diagnose/evidence/ports.h"

void evidence_add_faults(const Evidence *evidence, Findings *findings);
