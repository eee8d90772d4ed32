/* STREAM outgrows the caches, and getting that much memory takes a large part of a second. These arrays are
 * small instead, and are put out of the caches before each pass. */
#include "host/triad.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/stats.h"

#include <stdlib.h>

#if defined(__x86_64__)
#define EVICT "clflush (%0)"
#define FENCE "mfence"
#elif defined(__aarch64__)
#define EVICT "dc civac, %0"
#define FENCE "dsb sy"
#elif defined(__powerpc64__)
#define EVICT "dcbf 0, %0"
#define FENCE "sync"
#endif

#ifdef EVICT
enum { LENGTH = 1 << 17, ARRAYS = 3, LINE = 64 / sizeof(double), PASSES = 7 };

static void evict(const double *memory)
{
    for (size_t i = 0; i < (size_t)ARRAYS * LENGTH; i += LINE)
        __asm__ volatile(EVICT : : "r"(memory + i) : "memory");
    __asm__ volatile(FENCE : : : "memory");
}

static void triad(double *restrict a, const double *restrict b, const double *restrict c)
{
    for (size_t i = 0; i < LENGTH; i++)
        a[i] = b[i] + 3 * c[i];
    __asm__ volatile("" : : "r"(a) : "memory");
}

/* A pass is far shorter than a scheduler's turn: a neighbour on the core spoils few, and not the median. */
double triad_measure(void)
{
    size_t bytes = sizeof(double) * ARRAYS * LENGTH;
    double *a = xrealloc(NULL, bytes), *b = a + LENGTH, *c = b + LENGTH, seconds[PASSES];
    for (size_t i = 0; i < LENGTH; i++)
        a[i] = b[i] = c[i] = 1;
    for (int pass = 0; pass < PASSES; pass++) {
        evict(a);
        uint64_t start = clock_ticks();
        triad(a, b, c);
        seconds[pass] = clock_ticks_to_seconds(clock_ticks() - start);
    }
    free(a);
    double usual = stats_median(seconds, PASSES);
    return usual > 0 && usual < 2 * stats_quantile(seconds, PASSES, 0) ? (double)bytes / usual : 0;
}
#else
double triad_measure(void)
{
    return 0;
}
#endif
