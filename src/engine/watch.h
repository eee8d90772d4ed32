/* How a rank that hears nothing finds out whether rank 0 is gone, or it is itself cut off. */
#pragma once

#include "engine/courier.h"

enum { MESSAGE_PING = 100, MESSAGE_PONG };

typedef struct {
    double silence; /* that passes before the first ping */
    double last_ping, interval;
    unsigned pings, most_pings; /* since rank 0 was last heard */
    unsigned witness_answers;
    double heard, isolation_limit;
} Watch;

typedef enum { WATCH_WAIT, WATCH_ROOT_GONE, WATCH_CUT_OFF } WatchVerdict;

/* Call on any sign of rank 0. Pings begin after `silence` more seconds without one. */
void watch_reset(Watch *watch, double silence);
/* `hurried` is for when the launcher is about to kill the job. */
WatchVerdict watch_poll(Watch *watch, Courier *courier, bool hurried);
