/* Two pieces of work at once. */
#pragma once

typedef struct {
    void (*run)(void *context);
    void *context;
} Work;

/* Returns when both are done. Neither may write what the other uses. */
void run_both(Work one, Work other);
