/* What is not as it was, whether or not it changed a rate. Only what both runs know is compared. */
#pragma once

#include "diagnose/compare/align.h"

/* Settings, software, hosts and ports. */
void list_node_differences(const Alignment *alignment, Comparison *comparison);
/* Cables and routes. */
void list_fabric_differences(const Topology *before, const Topology *after, Comparison *comparison);

/* Takes the three texts over. Adds nothing if either state is NULL, for unknown, or if they are equal. */
void add_difference(Comparison *comparison, DifferenceKind kind, char *part, char *before, char *after);
/* "100 Gb/s" */
char *link_rate_text(double bytes_per_second);
