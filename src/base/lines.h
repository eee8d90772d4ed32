/* Text files, a line at a time, in little memory, with errors that name the file and the line. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { LONGEST_LINE = 16 << 20 };

typedef struct {
    const char *path;
    size_t number;
    char *text; /* without its ending; the reader may change it */
    bool ended; /* false if the file stops in this line */
} Line;

typedef bool (*LineReader)(void *state, const Line *line, Error *error);

/* Reads once, from start to end, so `path` may be a pipe. A reader that returns false ends it. */
bool lines_read(const char *path, uint64_t limit, LineReader reader, void *state, Error *error);

/* For `return FAIL_AT(error, line, ...)`: the message starts with "path:number: ". */
#define FAIL_AT(error, line, ...)                                                                            \
    (error_set(error, __VA_ARGS__), FAIL(error, "%s:%zu: %s", (line)->path, (line)->number, (error)->text))
