/* A port's counters, and what their change over a run says. */
#pragma once

#include "host/ports.h"

enum { MOST_COUNTERS = 32 };

typedef struct {
    enum { COUNTER_ABSENT, COUNTER_UNREADABLE, COUNTER_READ } state;
    uint64_t value;
} Counter;

typedef struct {
    Counter items[MOST_COUNTERS];
} Counters;

Counters counters_read(const char *sysfs, const Port *port);

/* The `counters` object of docs/evidence.md, or NULL for a port that has none. */
json_t *counters_change(const Counters *before, const Counters *after);
