/* A rank's open layer: buffers and a transport station for each lane, and the links of the present turn. */
#pragma once

#include "engine/orders.h"
#include "transport/transport.h"

typedef struct {
    Lane lane;
    Buffers buffers;
    bool send_buffer_in_use; /* by a send that never finished */
    void *handle;
} Station;

typedef struct {
    Station *station; /* NULL if the rank lacks this role in the turn */
    void *handle;
    Status status; /* once a link has failed it stays so */
    Error error;
} Link;

typedef struct {
    const Layer *layer; /* NULL while closed */
    Station items[MOST_LANES];
    size_t count;
    uint32_t turn;
    Link links[ROLE_COUNT];
} Stations;

bool stations_open(Stations *stations, const LayerCall *call, const Lanes *lanes, Error *error);
/* What the open layer adds to the host's facts. */
json_t *stations_describe(const Stations *stations);
void stations_close(Stations *stations);

/* Replaces the last turn's links. `addresses` has room for one a role. A failure stays in its link. */
void stations_prepare(Stations *stations, uint32_t turn, const TurnOrder *order, void *addresses);
void stations_connect(Stations *stations, const void *peer_addresses);
void stations_drop_links(Stations *stations);
