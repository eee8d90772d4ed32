#include "engine/stations.h"

static bool open_station(const Layer *layer, Station *station, Error *error)
{
    Buffers *buffers = &station->buffers;
    if (!buffers->send)
        buffers->send = layer->send_memory->allocate(&station->lane, buffers->bytes, error);
    if (buffers->send && !buffers->receive)
        buffers->receive = layer->receive_memory->allocate(&station->lane, buffers->bytes, error);
    if (buffers->receive && !station->handle)
        station->handle = layer->transport->open(layer, &station->lane, buffers, error);
    return station->handle;
}

static void close_transport(const Layer *layer, Station *station)
{
    if (station->handle)
        layer->transport->close(station->handle);
    station->handle = NULL;
}

/* A buffer that a failed link may still touch is abandoned, not freed: late data would land in another pair's
 * window and be called corruption, and a late send would read unmapped memory. */
void stations_drop_links(Stations *stations)
{
    for (Role role = 0; role < ROLE_COUNT; role++) {
        Link *link = &stations->links[role];
        if (link->handle && role == SENDING && link->status != STATUS_OK)
            link->station->send_buffer_in_use = true;
        if (link->handle && !stations->layer->transport->disconnect(link->handle) && role == RECEIVING) {
            close_transport(stations->layer, link->station);
            link->station->buffers.receive = NULL;
        }
        link->station = NULL;
        link->handle = NULL;
    }
}

bool stations_open(Stations *stations, const LayerCall *call, const Lanes *lanes, Error *error)
{
    if (stations->layer == &layers[call->layer])
        return true;
    stations_close(stations);
    stations->layer = &layers[call->layer];
    Buffers buffers = {
        .bytes = call->buffer_bytes, .most_messages = call->most_messages, .lanes = lanes->count};
    while (stations->count < lanes->count) {
        Station *station = &stations->items[stations->count];
        *station = (Station){.lane = lanes->items[stations->count++], .buffers = buffers};
        if (!open_station(stations->layer, station, error)) {
            stations_close(stations);
            return false;
        }
    }
    return true;
}

json_t *stations_describe(const Stations *stations)
{
    const Layer *layer = stations->layer;
    const Memory *memory = layer->send_memory->describe ? layer->send_memory : layer->receive_memory;
    json_t *facts = json_object();
    for (size_t i = 0; memory->describe && i < stations->count; i++)
        memory->describe(&stations->items[i].lane, facts);
    if (layer->transport->describe && stations->count)
        layer->transport->describe(layer, facts);
    return facts;
}

void stations_close(Stations *stations)
{
    const Layer *layer = stations->layer;
    if (!layer)
        return;
    stations_drop_links(stations);
    for (size_t i = 0; i < stations->count; i++) {
        Station *station = &stations->items[i];
        close_transport(layer, station);
        if (station->buffers.send && !station->send_buffer_in_use)
            layer->send_memory->release(&station->lane, station->buffers.send, station->buffers.bytes);
        if (station->buffers.receive)
            layer->receive_memory->release(&station->lane, station->buffers.receive, station->buffers.bytes);
    }
    stations->count = 0;
    stations->layer = NULL;
}

void stations_prepare(Stations *stations, uint32_t turn, const TurnOrder *order, void *addresses)
{
    const Transport *transport = stations->layer->transport;
    stations_drop_links(stations);
    stations->turn = turn;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        const FlowOrder *flow = &order->flows[role];
        Link *link = &stations->links[role];
        if (flow->peer == NO_PEER)
            continue;
        link->station = &stations->items[flow->lane];
        LinkEnd end = {.sends = role == SENDING, .peer = flow->peer, .turn = turn};
        void *address = addresses ? (char *)addresses + role * transport->address_bytes : NULL;
        if (open_station(stations->layer, link->station, &link->error))
            link->handle = transport->prepare(link->station->handle, &end, address, &link->error);
        link->status = link->handle ? STATUS_OK : STATUS_ERROR;
    }
}

void stations_connect(Stations *stations, const void *peer_addresses)
{
    const Transport *transport = stations->layer->transport;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        Link *link = &stations->links[role];
        const char *address = (const char *)peer_addresses + role * transport->address_bytes;
        if (link->handle && !transport->connect(link->handle, address, &link->error))
            link->status = STATUS_ERROR;
    }
}
