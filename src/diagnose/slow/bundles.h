/* Flows, summed up by the leaf that they come from and the adapter that they go to. */
#pragma once

#include "diagnose/slow/study.h"

/* All that one leaf sends to one adapter. Switches forward by destination, so it takes one way. Rates are in
 * percent; the counts stop at 255. */
typedef struct {
    uint8_t best, slow_flows, strays;
    uint16_t stray_loads; /* the sum, over the strays, of how full their cable can have been */
} Bundle;

typedef struct Arrival Arrival;
typedef struct {
    Bundle *items; /* [leaf][adapter]; NULL with fewer than two leaves */
    Arrival *arrivals;
} Bundles;

Bundles bundles_new(const Layout *layout);
void bundles_free(Bundles *bundles);
/* Books the flow's rate, and returns its bundle; NULL unless it goes from one known leaf to another. */
Bundle *bundles_book(Bundles *bundles, const Study *study, const Flow *flow, size_t turn);
/* Books that a flow was slow, when flows no faster could fill its cable to `load`. */
void bundle_book_slow(Bundle *bundle, float load, bool stray);
