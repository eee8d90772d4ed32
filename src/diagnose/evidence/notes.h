/* What the hosts' facts say that is worth knowing and accuses nothing. */
#pragma once

#include "diagnose/evidence/ports.h"

void evidence_add_notes(const Evidence *evidence, Findings *findings);
