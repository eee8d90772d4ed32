/* What a window's messages hold. One definition serves the host code and the CUDA kernels. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __CUDACC__
#define PAYLOAD_FUNCTION static inline __host__ __device__
#else
#define PAYLOAD_FUNCTION static inline
#endif

enum { PAYLOAD_DENSE_BYTES = 1 << 20, PAYLOAD_PROBE_BYTES = 1 << 16 };

/* Messages lie end to end in a buffer of 64-bit words. The cheap check covers the first message, up to
 * PAYLOAD_DENSE_BYTES, and probes: both ends of every message, and a word each PAYLOAD_PROBE_BYTES. */
typedef struct {
    uint64_t seed; /* new for each sender and sample, so that stale or stray data cannot pass */
    uint64_t message_bytes, messages;
    bool every_byte;
} Payload;

PAYLOAD_FUNCTION uint64_t payload_mix(uint64_t number)
{
    uint64_t word = number * 0x9e3779b97f4a7c15U;
    return word ^ word >> 29;
}

PAYLOAD_FUNCTION uint64_t payload_word(const Payload *payload, uint64_t index)
{
    return payload_mix(payload->seed + index);
}

/* The bits of word `index` that were sent: all, but for a last word that the window fills only in part. */
PAYLOAD_FUNCTION uint64_t payload_mask(const Payload *payload, uint64_t index)
{
    uint64_t bytes_left = payload->message_bytes * payload->messages - 8 * index;
    return bytes_left >= 8 ? ~(uint64_t)0 : ((uint64_t)1 << 8 * bytes_left) - 1;
}

/* How many whole words from the start are covered without gaps. */
PAYLOAD_FUNCTION uint64_t payload_dense_words(const Payload *payload)
{
    if (payload->every_byte)
        return payload->message_bytes * payload->messages / 8;
    return (payload->message_bytes < PAYLOAD_DENSE_BYTES ? payload->message_bytes
                                                         : (uint64_t)PAYLOAD_DENSE_BYTES) /
           8;
}

PAYLOAD_FUNCTION uint64_t payload_probes_a_message(const Payload *payload)
{
    return (payload->message_bytes - 1) / PAYLOAD_PROBE_BYTES + 2;
}

PAYLOAD_FUNCTION uint64_t payload_probe_count(const Payload *payload)
{
    return payload->messages * payload_probes_a_message(payload);
}

/* The word that probe number `probe` looks at. */
PAYLOAD_FUNCTION uint64_t payload_probe_index(const Payload *payload, uint64_t probe)
{
    uint64_t each = payload_probes_a_message(payload), offset = probe % each * PAYLOAD_PROBE_BYTES;
    if (offset >= payload->message_bytes)
        offset = payload->message_bytes - 1;
    return (probe / each * payload->message_bytes + offset) / 8;
}
