/* Slurm's topology.conf, and what `scontrol show topology` prints. */
#pragma once

#include "base/lines.h"
#include "topology/draft.h"

enum { SLURM_DEEPEST_INCLUDE = 16, SLURM_MOST_INCLUDES = 10000 };

typedef struct {
    Draft *draft;
    char *statement; /* the lines so far that ended in a backslash, or NULL */
    size_t statement_length, statement_line;
    char **undefined_at; /* for each node: "file:line" of a switch that so far was only listed, else NULL */
    size_t node_count, names_listed;
    int depth, includes;
} SlurmReader;

bool slurm_conf_recognises(char *text);

/* The draft must have its topology. */
bool slurm_conf_take(SlurmReader *reader, const Line *line, Error *error);
/* Checks that the file at `path` is whole. */
bool slurm_conf_end(SlurmReader *reader, const char *path, Error *error);
void slurm_conf_close(SlurmReader *reader);
