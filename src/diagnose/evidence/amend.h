/* Writing causes into findings. */
#pragma once

#include "diagnose/evidence/causes.h"

/* Frees the cause. The first one decides the finding's part, and replaces its action. */
void amend_with_cause(Finding *finding, const Suspect *suspect, Cause cause, bool first);

/* Applies every cause that the port's own facts prove, and says whether there was one. */
bool amend_with_port_causes(Finding *finding, const Suspect *suspect);

/* A port's errors and its loss of the link belong to its death, flapping or corruption. */
void amend_with_port_trouble(Finding *finding, PortFacts *port);
