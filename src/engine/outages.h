/* Spots endpoints that are dead to everyone, so that they cost a few timeouts and not one a round. Pure. */
#pragma once

#include "run/recorder.h"

typedef struct {
    uint32_t failures;   /* in a row, with partners that were working */
    size_t last_success; /* the round, counted from 1 */
    bool has_partner;
    uint32_t partner; /* the last that it worked with */
} Outage;

typedef struct {
    Outage **members; /* [map][member] */
    size_t map_count, rounds;
} Outages;

Outages outages_new(const Run *run);
void outages_free(Outages *outages);

void outages_book_round(Outages *outages, const Record *flows, size_t count);
bool outages_given_up(const Outages *outages, size_t map, size_t member);
