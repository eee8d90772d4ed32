/* A map as the text that mpiGraph prints and crunch_mpiGraph reads. */
#pragma once

#include "run/run.h"

#include <stdio.h>

/* Rates are in MiB/s, and 0 where there is no value. The Send and Recv tables hold the same measurements. */
void mpigraph_write(const Run *run, size_t map, FILE *out);
