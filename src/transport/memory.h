/* Where messages live. A transport moves bytes between buffers without knowing their kind. */
#pragma once

#include "base/error.h"
#include "kernels/payload.h"

#include <jansson.h>
#include <stddef.h>

typedef struct Lane Lane;

typedef struct {
    bool on_gpu;
    /* Page-aligned and resident, near the lane's adapter or on its GPU. */
    void *(*allocate)(const Lane *lane, size_t bytes, Error *error);
    void (*release)(const Lane *lane, void *buffer, size_t bytes);
    /* Both have finished when they return. `check` counts the words that are wrong. */
    bool (*fill)(const Lane *lane, void *buffer, const Payload *payload, Error *error);
    bool (*check)(const Lane *lane, const void *buffer, const Payload *payload, uint64_t *wrong,
                  Error *error);

    /* The rest may be NULL. A descriptor by which an adapter can reach the whole buffer, or -1. */
    int (*export_dmabuf)(const Lane *lane, void *buffer, size_t bytes, Error *error);
    /* Adds to the host's facts, each time that the lane is opened. */
    void (*describe)(const Lane *lane, json_t *facts);
} Memory;

extern const Memory host_memory;
