#include "transport/memory.h"

#include "base/units.h"
#include "host/locality.h"
#include "host/pci.h"
#include "host/sysfs.h"
#include "transport/transport.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

static void *allocate(const Lane *lane, size_t bytes, Error *error)
{
    void *buffer = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer == MAP_FAILED) {
        error_set(error, "cannot allocate a buffer of %s: %s", format_size(bytes).text, strerror(errno));
        return NULL;
    }
    locality_bind_memory(buffer, bytes, pci_find(SYSFS, lane->pci).numa_node);
    madvise(buffer, bytes, MADV_HUGEPAGE);
    /* Touch every page now, so that no page fault is timed. */
    return memset(buffer, 0, bytes);
}

static void release(const Lane *lane, void *buffer, size_t bytes)
{
    (void)lane;
    munmap(buffer, bytes);
}

static bool fill(const Lane *lane, void *buffer, const Payload *wanted, Error *error)
{
    (void)lane, (void)error;
    const Payload payload = *wanted; /* a copy cannot alias the buffer */
    uint64_t *words = buffer, dense = payload_dense_words(&payload), probes = payload_probe_count(&payload);
    for (uint64_t index = 0; index < dense; index++)
        words[index] = payload_word(&payload, index);
    for (uint64_t probe = 0; probe < probes; probe++) {
        uint64_t index = payload_probe_index(&payload, probe);
        words[index] = payload_word(&payload, index);
    }
    return true;
}

static bool check(const Lane *lane, const void *buffer, const Payload *payload, uint64_t *wrong, Error *error)
{
    (void)lane, (void)error;
    const uint64_t *words = buffer;
    uint64_t dense = payload_dense_words(payload), probes = payload_probe_count(payload), count = 0;
    for (uint64_t index = 0; index < dense; index++)
        count += words[index] != payload_word(payload, index);
    for (uint64_t probe = 0; probe < probes; probe++) {
        uint64_t index = payload_probe_index(payload, probe);
        count +=
            index >= dense && ((words[index] ^ payload_word(payload, index)) & payload_mask(payload, index));
    }
    *wrong = count;
    return true;
}

const Memory host_memory = {.allocate = allocate, .release = release, .fill = fill, .check = check};
