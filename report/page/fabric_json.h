/* The page's data on switches and cables, and where on them the findings lie. */
#pragma once

#include "report/report.h"

/* Adds "fabric" to the page's data, unless the topology is too large to draw, and a "leaf" to its endpoints.
 */
void fabric_add_json(const Report *report, json_t *data);
