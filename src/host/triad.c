#include "host/triad.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/stats.h"
#include "host/identity.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MEBIBYTE = 1 << 20, ARRAYS = 3, SLICES = 32, PASSES = 2 };

/* The arrays together are twice the last cache, within bounds that keep the test short. */
static size_t array_length(void)
{
    double cache = (double)sysconf(_SC_LEVEL3_CACHE_SIZE);
    double bytes = fmin(fmax(2 * (cache > 0 ? cache : 64 * MEBIBYTE), 48 * MEBIBYTE), 768 * MEBIBYTE);
    return (size_t)(bytes / ARRAYS / SLICES / 4096) * 4096 / sizeof(double) * SLICES;
}

/* Four at a time, which compilers turn into vector instructions at -O2. */
static void triad(double *restrict a, const double *restrict b, const double *restrict c, size_t length)
{
    for (size_t i = 0; i < length; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            a[i + lane] = b[i + lane] + 3 * c[i + lane];
    __asm__ volatile("" : : "r"(a) : "memory");
}

/* Each slice is timed by itself, and is shorter than a scheduler's turn: a neighbour on the core spoils a
 * few, and the median passes them over. */
static double time_slices(double *memory, size_t length)
{
    size_t slice = length / SLICES;
    double seconds[PASSES * SLICES];
    for (size_t i = 0; i < COUNT_OF(seconds); i++) {
        double *a = memory + i % SLICES * slice;
        uint64_t start = clock_ticks();
        triad(a, a + length, a + 2 * length, slice);
        seconds[i] = clock_ticks_to_seconds(clock_ticks() - start);
    }
    double usual = stats_median(seconds, COUNT_OF(seconds));
    bool disturbed = usual > 2 * stats_quantile(seconds, COUNT_OF(seconds), 0.1);
    return disturbed ? 0 : (double)(ARRAYS * slice * sizeof *memory) / usual;
}

double triad_measure(void)
{
    size_t length = array_length(), bytes = ARRAYS * length * sizeof(double);
    if (identity_read().free_memory < 4 * bytes)
        return 0;
    double *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return 0;
    /* Getting the pages takes longer than the test. Unwritten ones would all be the kernel's page of zeros.
     */
    madvise(memory, bytes, MADV_HUGEPAGE);
    for (size_t i = 0; i < ARRAYS * length; i += 4096 / sizeof *memory)
        memory[i] = 1;
    double rate = time_slices(memory, length);
    munmap(memory, bytes);
    return rate;
}
