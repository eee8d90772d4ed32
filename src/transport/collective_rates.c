#include "transport/collective_rates.h"

#include "transport/nccl_options.h"

#include <math.h>

static bool is_divided(CollectiveKind kind)
{
    return kind != COLLECTIVE_ALL_REDUCE && kind != COLLECTIVE_BROADCAST;
}

Collective collective_of_size(CollectiveKind kind, uint64_t bytes, uint32_t member, uint32_t members)
{
    enum { UNIT = 16 / sizeof(float) };
    uint64_t count = bytes / sizeof(float), units = count / members / UNIT;
    return (Collective){kind, member, members, is_divided(kind) ? (units ? units : 1) * UNIT : count};
}

uint64_t collective_bytes(const Collective *call)
{
    return call->count * sizeof(float) * (is_divided(call->kind) ? call->members : 1);
}

/* What each link carries, in arrays. */
static double bus_factor(const Collective *call)
{
    double others = (call->members - 1.0) / call->members;
    return call->kind == COLLECTIVE_ALL_REDUCE ? 2 * others : is_divided(call->kind) ? others : 1;
}

json_t *collective_result(const Collective *call, double seconds, uint64_t wrong)
{
    return json_pack("{ss sI sI sf sf sI}", "operation", collective_names[call->kind], "gpus",
                     (json_int_t)call->members, "bytes", (json_int_t)collective_bytes(call), "bus_factor",
                     bus_factor(call), "seconds", seconds, "wrong", (json_int_t)wrong);
}

static double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static json_t *keys_of(json_t *object)
{
    json_t *keys = json_array();
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        json_array_append_new(keys, json_string(json_object_iter_key(at)));
    return keys;
}

/* The time is the mean over the ranks, and the wrong values are their sum. */
static json_t *combine_row(const json_t *parts, size_t row)
{
    json_t *hosts = json_object(), *wrong_hosts = json_object(), *part, *result = NULL;
    double seconds = 0, wrong = 0;
    size_t rank;
    json_array_foreach (parts, rank, part) {
        const char *host = json_string_value(json_object_get(part, "host"));
        result = json_array_get(json_object_get(part, "result"), row);
        seconds += number_in(result, "seconds") / (double)json_array_size(parts);
        wrong += number_in(result, "wrong");
        json_object_set_new(hosts, host, json_true());
        if (number_in(result, "wrong") > 0)
            json_object_set_new(wrong_hosts, host, json_true());
    }
    double algbw = number_in(result, "bytes") / seconds;
    json_t *total =
        json_pack("{sO sO sI sO si sf sf sf sI so*}", "operation", json_object_get(result, "operation"),
                  "gpus", json_object_get(result, "gpus"), "hosts", (json_int_t)json_object_size(hosts),
                  "bytes", json_object_get(result, "bytes"), "iterations", COLLECTIVE_ITERATIONS, "seconds",
                  seconds, "algbw", round(algbw), "busbw", round(algbw * number_in(result, "bus_factor")),
                  "wrong", (json_int_t)wrong, "wrong_on", wrong > 0 ? keys_of(wrong_hosts) : NULL);
    json_decref(wrong_hosts);
    json_decref(hosts);
    return total;
}

json_t *collectives_combine(const json_t *parts)
{
    json_t *totals = json_array();
    for (size_t row = 0; row < json_array_size(json_object_get(json_array_get(parts, 0), "result")); row++)
        json_array_append_new(totals, combine_row(parts, row));
    return totals;
}
