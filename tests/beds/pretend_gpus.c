/* Linked into a copy of fabricmap in CUDA's place, this gives each host four GPUs whose memory is the host's.
 * It tests how GPUs become ranks, rails and maps, and nothing of CUDA. PRETEND_GPUS gives a host fewer. */
#include "transport/gpus.h"

#include <stdlib.h>

const Gpus *gpus_visible(Error *error)
{
    static Gpus gpus = {{{0}, {1}, {2}, {3}}, 4};
    const char *fewer = getenv("PRETEND_GPUS");
    if (fewer)
        gpus.count = strtoul(fewer, NULL, 10);
    (void)error;
    return &gpus;
}

bool gpu_select(int number, Error *error)
{
    (void)number, (void)error;
    return true;
}

static void *allocate(const Lane *lane, size_t bytes, Error *error)
{
    return host_memory.allocate(lane, bytes, error);
}

static void release(const Lane *lane, void *buffer, size_t bytes)
{
    host_memory.release(lane, buffer, bytes);
}

static bool fill(const Lane *lane, void *buffer, const Payload *payload, Error *error)
{
    return host_memory.fill(lane, buffer, payload, error);
}

static bool check(const Lane *lane, const void *buffer, const Payload *payload, uint64_t *wrong, Error *error)
{
    return host_memory.check(lane, buffer, payload, wrong, error);
}

const Memory cuda_memory = {
    .on_gpu = true, .allocate = allocate, .release = release, .fill = fill, .check = check};
