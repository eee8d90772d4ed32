/* Two pieces of work at once. */
#pragma once

typedef struct {
    void (*run)(void *context);
    void *context;
} Work;

/* Returns when both are done. `one` runs on the calling thread, and may wait for `other`. */
void run_both(Work one, Work other);
