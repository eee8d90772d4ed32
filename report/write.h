/* Writes a report's files: findings.json, the page and the pictures. */
#pragma once

#include "report/view/atlas.h"

bool report_write(const Atlas *atlas, const char *folder, Error *error);
