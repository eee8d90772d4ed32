/* A request to stop early: SIGTERM or SIGINT here, or word of one from another rank. Launchers follow it with
 * SIGKILL within about a second. */
#pragma once

#include <stdbool.h>

/* A second signal ends the process at once. */
void stop_catch_signals(void);
void stop_request(void);
bool stop_requested(void);
