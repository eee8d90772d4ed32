/* The content of findings.json. */
#pragma once

#include "diagnose/findings.h"

json_t *findings_to_json(const Findings *findings);
