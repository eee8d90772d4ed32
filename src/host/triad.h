/* A short test of the memory's speed, after STREAM's triad. */
#pragma once

/* Bytes a second on this core, or 0 if other work took the core or the arrays do not fit. */
double triad_measure(void);
