#include "host/counters.h"

#include "base/alloc.h"
#include "base/file.h"

#include <stdlib.h>
#include <string.h>

typedef enum { STANDARD, EXTENDED, VENDOR, INTERFACE, SOURCE_COUNT } Source;

typedef struct {
    const char *group;
    Source source;
    const char *name;
    int bits; /* of its narrowest form, which sticks at its maximum */
    int unit; /* bytes a count, for the counters of data */
} Kind;

/* Of several counters of the same data, the first that the port has is used. */
static const Kind kinds[] = {
    {"sent", EXTENDED, "port_xmit_data_64", 64, 4},
    {"sent", STANDARD, "port_xmit_data", 32, 4},
    {"sent", VENDOR, "tx_bytes", 64, 1},
    {"received", EXTENDED, "port_rcv_data_64", 64, 4},
    {"received", STANDARD, "port_rcv_data", 32, 4},
    {"received", VENDOR, "rx_bytes", 64, 1},

    {"errors", STANDARD, "symbol_error", 16},
    {"errors", STANDARD, "port_rcv_errors", 16},
    {"errors", STANDARD, "link_error_recovery", 8},
    {"errors", STANDARD, "link_downed", 8},
    {"errors", STANDARD, "local_link_integrity_errors", 4},
    {"errors", VENDOR, "rx_icrc_encapsulated", 64},
    {"errors", INTERFACE, "rx_crc_errors", 64},

    {"congestion", STANDARD, "port_xmit_wait", 32},
    {"congestion", STANDARD, "port_xmit_discards", 16},
    {"congestion", VENDOR, "np_ecn_marked_roce_packets", 64},
    {"congestion", VENDOR, "np_cnp_sent", 64},
    {"congestion", VENDOR, "rp_cnp_handled", 64},

    /* Lost for either reason, or damaged elsewhere: none of these accuses the port's own cable. */
    {"loss", STANDARD, "port_rcv_remote_physical_errors", 16},
    {"loss", STANDARD, "excessive_buffer_overrun_errors", 4},
    {"loss", VENDOR, "packet_seq_err", 32},
    {"loss", VENDOR, "out_of_sequence", 32},
    {"loss", VENDOR, "local_ack_timeout_err", 32},
    {"loss", VENDOR, "roce_adp_retrans", 32},
    {"loss", VENDOR, "out_of_buffer", 32},
    {"loss", VENDOR, "rnr_nak_retry_err", 32},
};
_Static_assert(COUNT_OF(kinds) <= MOST_COUNTERS, "Counters has room for every kind");

Counters counters_read(const char *sysfs, const Port *port)
{
    char *top = port_folder(sysfs, port);
    bool ethernet = port->link_layer == LINK_ETHERNET && *port->netdev.text;
    char *folders[SOURCE_COUNT] = {
        xformat("%s/counters", top), xformat("%s/counters_ext", top), xformat("%s/hw_counters", top),
        ethernet ? xformat("%s/class/net/%s/statistics", sysfs, port->netdev.text) : NULL};
    Counters counters = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *folder = folders[kinds[i].source];
        Counter *counter = &counters.items[i];
        if (folder && file_exists_in(folder, kinds[i].name))
            counter->state =
                sysfs_number(folder, kinds[i].name, &counter->value) ? COUNTER_READ : COUNTER_UNREADABLE;
    }
    for (Source source = 0; source < SOURCE_COUNT; source++)
        free(folders[source]);
    free(top);
    return counters;
}

static bool is_saturated(const Kind *kind, uint64_t value)
{
    return value == UINT64_MAX >> (64 - kind->bits) || value == UINT64_MAX;
}

static bool both_read(const Counter *before, const Counter *after)
{
    return before->state == COUNTER_READ && after->state == COUNTER_READ;
}

/* A manager clears the standard counters together, so one that fell casts doubt on those that stayed at 0. */
static bool was_reset(const Counters *before, const Counters *after)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].source == STANDARD && both_read(&before->items[i], &after->items[i]) &&
            after->items[i].value < before->items[i].value)
            return true;
    return false;
}

static json_t *member(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

static void add_unknown(json_t *change, json_t *name)
{
    json_array_append_new(member(change, "unknown", json_array), name);
}

/* Leaves room to add up many. */
static json_t *count_json(uint64_t count, int unit)
{
    const uint64_t most = UINT64_C(1) << 60;
    return json_integer((json_int_t)(count < most ? count : most) * unit);
}

static void add_change(json_t *change, const Kind *kind, const Counter *before, const Counter *after,
                       bool reset)
{
    bool rose = both_read(before, after) && after->value > before->value;
    bool known = both_read(before, after) && after->value >= before->value &&
                 !is_saturated(kind, after->value) && !(reset && kind->source == STANDARD && !kind->unit);
    if (kind->unit && known)
        json_object_set_new(change, kind->group, count_json(after->value - before->value, kind->unit));
    /* What it counted before it stuck did happen. */
    if (!kind->unit && rose)
        json_object_set_new(member(change, kind->group, json_object), kind->name,
                            count_json(after->value - before->value, 1));
    if (!known)
        add_unknown(change,
                    kind->unit ? json_string(kind->group) : json_sprintf("%s.%s", kind->group, kind->name));
}

json_t *counters_change(const Counters *before, const Counters *after)
{
    json_t *change = json_object();
    bool reset = was_reset(before, after), counts_errors = false;
    const char *last_group = NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const Kind *kind = &kinds[i];
        bool superseded = kind->unit && last_group && strcmp(last_group, kind->group) == 0;
        if (before->items[i].state == COUNTER_ABSENT || superseded)
            continue;
        add_change(change, kind, &before->items[i], &after->items[i], reset);
        counts_errors |= strcmp(kind->group, "errors") == 0;
        last_group = kind->group;
    }
    if (!last_group) {
        json_decref(change);
        return NULL;
    }
    if (!counts_errors)
        add_unknown(change, json_string("errors"));
    return change;
}
