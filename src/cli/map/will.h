/* Rank 0 keeps the run, so its own death needs another rank to record it. It leaves them a will for that. */
#pragma once

#include "cli/map/request.h"

char *will_write(const Run *run, const char *folder, const char *host);

/* Names rank 0's host. If its folder can be seen from here, also records that there and writes the report. */
void will_carry_out(const char *will, const Request *request);
