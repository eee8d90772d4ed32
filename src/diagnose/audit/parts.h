/* The audit's checks, and what they share. */
#pragma once

#include "diagnose/audit/audit.h"

void audit_links(const Topology *topology, Findings *findings);
void audit_uplinks(const Topology *topology, Findings *findings);
void audit_rails(const Topology *topology, Findings *findings);

/* Orders host names by their letters alone: hosts that differ only in number are of one build. */
int audit_compare_families(const char *one, const char *other);
