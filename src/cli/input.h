/* What a command names as INPUT: a run folder or mpiGraph's output, with its topology. */
#pragma once

#include "cli/fabric.h"
#include "run/run.h"

typedef struct {
    Run *run;
    Topology *topology; /* or NULL */
    char *folder;       /* the run's; NULL for mpiGraph's output */
} Input;

/* `files` may be NULL. After a failure the input is empty, and closing it does no harm. */
bool input_open(Input *input, const char *path, const FabricFiles *files, Error *error);
void input_close(Input *input);
