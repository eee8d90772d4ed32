/* One quantity of one map, as everything that draws reads it: a float for each pair. */
#pragma once

#include "base/units.h"
#include "diagnose/model/expected.h"
#include "report/report.h"

typedef enum {
    MEASURE_BANDWIDTH,
    MEASURE_SPREAD,
    MEASURE_LATENCY,
    MEASURE_OF_EXPECTED, /* measured over expected */
    MEASURE_BEFORE,      /* the earlier run's bandwidth */
    MEASURE_CHANGE,      /* after over before */
    MEASURE_COUNT
} Measure;
extern const char *const measure_names[];

/* Paths inside a host are so much faster that they are counted and coloured apart. */
typedef enum { PATH_NETWORK, PATH_INSIDE, PATH_COUNT } Path;

/* NaN is a pair that was not measured, and a failed pair is its Status, negated. This one is for a change:
 * the pair failed before and works now. */
enum { VALUE_RECOVERED = -STATUS_OK };

typedef struct {
    const Report *report;
    size_t map;
    Measure measure;
    const Expected *expected; /* or NULL */
} Field;

/* A rate with its unit, or a change as "+12%". */
Quantity measure_format(Measure measure, double value);

/* False where the report lacks what the measure is made from. */
bool field_exists(const Field *field);

/* The pairs from one member to `count` members, starting with `first`. */
void field_read(const Field *field, size_t from, size_t first, size_t count, float *values);

/* Each member's host, for path_between. The caller frees the list. */
uint32_t *field_hosts(const Field *field);

static inline const Map *field_map(const Field *field)
{
    return &field->report->run->maps[field->map];
}

static inline Path path_between(const uint32_t *hosts, size_t from, size_t to)
{
    return hosts[from] == hosts[to] ? PATH_INSIDE : PATH_NETWORK;
}

static inline bool value_failed(float value)
{
    return value < VALUE_RECOVERED;
}

static inline bool measure_high_is_bad(Measure measure)
{
    return measure == MEASURE_SPREAD || measure == MEASURE_LATENCY;
}

/* Of two pairs that share a cell, the one with the higher badness is drawn. A failure hides any value, and
 * any value hides a gap. A large change hides a small one, but no gain hides a loss of more than a tenth. */
static inline float value_badness(Measure measure, float value, float high)
{
    if (isnan(value))
        return -INFINITY;
    if (value_failed(value))
        return -value * 1e30F;
    if (measure == MEASURE_CHANGE)
        return value >= 0 && value < 0.9F ? 3 - value : value > 3 ? 2 : fabsf(value - 1);
    return (measure_high_is_bad(measure) ? value : -value) / high;
}
