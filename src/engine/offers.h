/* Which layers work on which ranks. */
#pragma once

#include "engine/roster.h"
#include "transport/transport.h"

typedef struct {
    char text[88];
} RailName;

/* One lane of one rank in one layer. */
typedef struct {
    size_t layer, rank, lane_number;
    Lane lane;
    RailName rail_name; /* empty for lanes without a port */
    RailRole role;
    bool chosen; /* among the ranks that offer the same lane */
} Offer;

/* By layer, then by rank. */
typedef struct {
    Offer *items;
    size_t count;
} Offers;

/* Checks the names in --layers. */
bool offers_check_layers(const char *list, Error *error);

/* Lets the wanted layers prepare for the start of MPI. `slot` is the launcher's word, or -1. */
void offers_before_mpi(const Settings *settings, int slot);

bool offers_is_wanted(const Settings *settings, size_t layer);

/* Asks the ranks for their lanes, and tries them out. A layer that does not work is an error if it was asked
 * for by name, and otherwise a note. */
ExitCode offers_gather(Roster *roster, const Settings *settings, Offers *offers, Error *error);

/* Has the ranks open a layer, and close the one before. */
const Reply *offers_open_layer(Roster *roster, const Settings *settings, size_t layer);
