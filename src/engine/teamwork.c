#include "engine/teamwork.h"

#include "base/alloc.h"
#include "engine/pause.h"
#include "engine/stop.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint32_t members;
    double timeout;
    char ticket[];
} TeamCall;

/* A rank with no stations takes no part. */
typedef struct {
    uint32_t first_member, stations;
} TeamOrder;

bool teamwork_make_ticket(const Stations *stations, const Call *call, Bytes *reply, Error *error)
{
    const TeamOrder *order = call->orders;
    if (!order->stations || order->first_member)
        return true;
    const Teamwork *teamwork = stations->layer->transport->teamwork;
    *reply = (Bytes){xcalloc(1, teamwork->ticket_bytes), teamwork->ticket_bytes};
    return teamwork->make_ticket(reply->data, error);
}

static bool keep_waiting(void *control, double waited)
{
    control_poll(control);
    pause_while_measuring(waited);
    return !stop_requested();
}

json_t *teamwork_take_part(Control *control, Stations *stations, const Call *call, Error *error)
{
    const TeamCall *common = call->common;
    const TeamOrder *order = call->orders;
    if (!order->stations)
        return json_array();
    stations_drop_links(stations);
    void *handles[MOST_LANES];
    for (size_t i = 0; i < order->stations; i++)
        handles[i] = stations->items[i].handle;
    Team team = {handles,        order->stations, order->first_member, common->members,
                 common->ticket, common->timeout, keep_waiting,        control};
    return stations->layer->transport->teamwork->work(&team, error);
}

/* The team is the senders of the layer's maps whose ranks have it open. Returns its size. */
static uint32_t choose_team(const Meter *meter, const Layer *layer, const Reply *opened, TeamOrder *orders)
{
    const Run *run = meter->roster->run;
    for (size_t map = 0; map < run->map_count; map++) {
        if (strcmp(run->maps[map].layer, layer->name) != 0)
            continue;
        const Seat *seats = meter->plan->seats[map];
        for (const Seat *seat = seats; seat < seats + map_side(&run->maps[map]); seat++) {
            int32_t rank = seat->ranks[SENDING];
            if (seat->present && opened[rank].outcome == REPLY_DONE &&
                seat->lanes[SENDING] >= orders[rank].stations)
                orders[rank].stations = seat->lanes[SENDING] + 1U;
        }
    }
    uint32_t members = 0;
    for (size_t rank = 0; rank < meter->roster->size; rank++) {
        orders[rank].first_member = members;
        members += orders[rank].stations;
    }
    return members;
}

static bool all_succeeded(const Roster *roster, const Reply *replies, const TeamOrder *orders, Error *error)
{
    for (size_t rank = 0; rank < roster->size; rank++)
        if (orders[rank].stations && replies[rank].outcome == REPLY_SILENT)
            return FAIL(error, "as %s fell silent", roster->ranks[rank].host_name);
    return !roster_failures(roster, replies, error);
}

static json_t *collect_parts(const Roster *roster, const Reply *replies, const TeamOrder *orders)
{
    json_t *parts = json_array();
    for (size_t rank = 0; rank < roster->size; rank++)
        if (orders[rank].stations)
            json_array_append_new(parts,
                                  json_pack("{ss so}", "host", roster->ranks[rank].host_name, "result",
                                            json_loadb(replies[rank].data, replies[rank].bytes, 0, NULL)));
    return parts;
}

static bool work_together(Meter *meter, const Teamwork *teamwork, uint32_t members, const TeamOrder *orders,
                          Error *error)
{
    Roster *roster = meter->roster;
    Call call = {OPERATION_TICKET, .orders = orders, .order_bytes = sizeof *orders,
                 .extra_patience = SETUP_PATIENCE};
    const Reply *replies = roster_call(roster, &call);
    if (!all_succeeded(roster, replies, orders, error))
        return false;
    size_t first = 0;
    while (!orders[first].stations)
        first++;
    TeamCall *common = xcalloc(1, sizeof *common + teamwork->ticket_bytes);
    *common = (TeamCall){members, meter->settings->timeout};
    memcpy(common->ticket, replies[first].data, teamwork->ticket_bytes);
    call = (Call){
        OPERATION_TEAMWORK,      common, sizeof *common + teamwork->ticket_bytes, orders, sizeof *orders,
        meter->settings->timeout};
    replies = roster_call(roster, &call);
    free(common);
    if (!all_succeeded(roster, replies, orders, error))
        return false;
    json_t *parts = collect_parts(roster, replies, orders);
    json_object_set_new(roster->run->extras, teamwork->name, teamwork->combine(parts));
    json_decref(parts);
    return true;
}

static void finish_layer(Meter *meter, size_t index)
{
    Run *run = meter->roster->run;
    const Layer *layer = &layers[index];
    const Teamwork *teamwork = layer->transport->teamwork;
    const Reply *opened = offers_open_layer(meter->roster, meter->settings, index);
    meter->open_layer = (int)index;
    if (!teamwork->is_wanted() || json_object_get(run->extras, teamwork->name))
        return;
    TeamOrder *orders = xcalloc(meter->roster->size, sizeof *orders);
    uint32_t members = choose_team(meter, layer, opened, orders);
    Error error;
    if (members >= 2 && !work_together(meter, teamwork, members, orders, &error))
        run_add_note(run, teamwork->name, "The %s layer's %s failed %s.", layer->name, teamwork->name,
                     error.text);
    free(orders);
}

void teamwork_conduct(Meter *meter)
{
    const Run *run = meter->roster->run;
    for (size_t map = 0; map < run->map_count; map++) {
        int layer = layer_find(run->maps[map].layer);
        bool is_last = map + 1 == run->map_count || layer != layer_find(run->maps[map + 1].layer);
        if (is_last && layer >= 0 && layers[layer].transport->teamwork)
            finish_layer(meter, (size_t)layer);
    }
}
