#pragma once

#include "kernels/kernels.h"
#include "transport/cuda/calls.h"

#include <stdlib.h>

#define REQUIRE(condition) ((condition) ? (void)0 : give_up(__LINE__, #condition))

static inline _Noreturn void give_up(int line, const char *condition)
{
    fprintf(stderr, "FAILED at line %d: %s\n", line, condition);
    exit(EXIT_FAILURE);
}

/* Without one the program ends with the code for "skipped". */
static inline const Device *first_gpu(void)
{
    Error error;
    const Gpus *gpus = gpus_visible(&error);
    if (!gpus) {
        printf("skipped: %s\n", error.text);
        exit(77);
    }
    const Device *device = device_select(gpus->items[0].number, &error);
    REQUIRE(device);
    return device;
}
