/* What goes into a collective and what must come out. One definition serves the host code and the kernels. */
#pragma once

#include "kernels/payload.h"

typedef enum {
    COLLECTIVE_ALL_REDUCE,
    COLLECTIVE_ALL_GATHER,
    COLLECTIVE_REDUCE_SCATTER,
    COLLECTIVE_BROADCAST, /* from member 0 */
    COLLECTIVE_ALL_TO_ALL,
    COLLECTIVE_KINDS
} CollectiveKind;

/* Values are floats that hold whole numbers below this, so that 65,536 of them sum exactly in any order. */
enum { COLLECTIVE_RADIX = 251 };

typedef struct {
    CollectiveKind kind;
    uint32_t member, members;
    uint64_t count; /* of values, as NCCL's call takes it: one member's share where the array is divided */
} Collective;

PAYLOAD_FUNCTION uint64_t collective_inputs(const Collective *call)
{
    bool for_each = call->kind == COLLECTIVE_REDUCE_SCATTER || call->kind == COLLECTIVE_ALL_TO_ALL;
    return call->count * (for_each ? call->members : 1);
}

PAYLOAD_FUNCTION uint64_t collective_outputs(const Collective *call)
{
    bool from_each = call->kind == COLLECTIVE_ALL_GATHER || call->kind == COLLECTIVE_ALL_TO_ALL;
    return call->count * (from_each ? call->members : 1);
}

PAYLOAD_FUNCTION uint32_t collective_input(uint32_t member, uint64_t index)
{
    return ((uint32_t)(payload_mix(index + 1) >> 40) + member) % COLLECTIVE_RADIX;
}

/* The sum of i % COLLECTIVE_RADIX for all i below `end`. */
PAYLOAD_FUNCTION uint32_t collective_sum_below(uint32_t end)
{
    uint32_t rest = end % COLLECTIVE_RADIX;
    return end / COLLECTIVE_RADIX * (COLLECTIVE_RADIX * (COLLECTIVE_RADIX - 1) / 2) + rest * (rest - 1) / 2;
}

PAYLOAD_FUNCTION uint32_t collective_sum(uint32_t members, uint64_t index)
{
    uint32_t first = collective_input(0, index);
    return collective_sum_below(first + members) - collective_sum_below(first);
}

PAYLOAD_FUNCTION uint32_t collective_output(const Collective *call, uint64_t index)
{
    uint64_t own_share = call->member * call->count;
    switch (call->kind) {
    case COLLECTIVE_ALL_REDUCE:
        return collective_sum(call->members, index);
    case COLLECTIVE_REDUCE_SCATTER:
        return collective_sum(call->members, own_share + index);
    case COLLECTIVE_ALL_GATHER:
        return collective_input((uint32_t)(index / call->count), index % call->count);
    case COLLECTIVE_ALL_TO_ALL:
        return collective_input((uint32_t)(index / call->count), own_share + index % call->count);
    default:
        return collective_input(0, index);
    }
}
