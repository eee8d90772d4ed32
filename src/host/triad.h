/* A short test of the memory's speed, after STREAM's triad. */
#pragma once

/* Bytes a second on this core; 0 if other work disturbed it, or on a processor that it does not know. */
double triad_measure(void);
