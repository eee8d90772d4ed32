/* What the nodes said of themselves (docs/evidence.md) gives findings their causes, and adds the faults that
 * no measurement shows. */
#pragma once

#include "diagnose/findings.h"

/* Comes after every step that finds faults in the measurements. */
void evidence_explain(const Run *run, Findings *findings);
