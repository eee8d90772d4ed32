#include "run/launcher_log.h"

#include "base/alloc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* srun -l breaks a longer line into pieces of this length, and labels each. */
enum { SRUN_PIECE = 1024, LONGEST_LABEL = 127 };

typedef struct {
    const char *opening;
    LineReader reader;
    void *state;
    char label[LONGEST_LABEL + 1];
    Line held; /* pieces that the next line may continue */
    size_t held_length;
} Log;

/* Digits may differ, as those of a time stamp do. */
static char *after_label(char *text, const char *label)
{
    for (; *label; label++, text++)
        if (*text != *label && !(isdigit((unsigned char)*text) && isdigit((unsigned char)*label)))
            return NULL;
    return text;
}

/* mpirun repeats its label wherever it happened to read a long line in two parts. */
static void remove_inner_labels(char *text, const char *label)
{
    char *kept = *label == '[' ? strstr(text, label) : NULL;
    for (char *found = kept; found;) {
        char *rest = found + strlen(label);
        found = strstr(rest, label);
        size_t length = found ? (size_t)(found - rest) : strlen(rest) + 1;
        memmove(kept, rest, length);
        kept += length;
    }
}

static bool release(Log *log, Error *error)
{
    bool holding = log->held_length;
    log->held_length = 0;
    return !holding || log->reader(log->state, &log->held, error);
}

static bool hold(Log *log, const Line *piece, size_t length, Error *error)
{
    if (log->held_length > LONGEST_LINE)
        return FAIL_AT(error, piece, "the pieces of this line are longer than the limit");
    char *text = xrealloc(log->held.text, log->held_length + length + 1);
    memcpy(text + log->held_length, piece->text, length + 1);
    log->held = (Line){piece->path, log->held_length ? log->held.number : piece->number, text, piece->ended};
    log->held_length += length;
    return length == SRUN_PIECE || release(log, error);
}

static bool take_line(void *state, const Line *labelled, Error *error)
{
    Log *log = state;
    Line line = *labelled;
    const char *opening = strstr(line.text, log->opening);
    if (opening && opening - line.text <= LONGEST_LABEL)
        *(char *)mempcpy(log->label, line.text, (size_t)(opening - line.text)) = '\0';
    char *text = *log->label ? after_label(line.text, log->label) : NULL;
    if (log->held_length && strncmp(line.text, log->label, strlen(log->label)) != 0)
        return true; /* another rank, between two pieces */
    if (!text)
        return log->reader(log->state, &line, error);
    line.text = text;
    size_t length = strlen(text);
    /* Rows and headings have spaces only near their start, so a piece with one begins a new line. */
    if (log->held_length && strchr(text, ' ') && !release(log, error))
        return false;
    if (log->held_length || (length == SRUN_PIECE && *log->label != '['))
        return hold(log, &line, length, error);
    remove_inner_labels(text, log->label);
    return log->reader(log->state, &line, error);
}

bool launcher_log_read(const char *path, uint64_t limit, const char *opening, LineReader reader, void *state,
                       Error *error)
{
    Log log = {opening, reader, state};
    bool ok = lines_read(path, limit, take_line, &log, error) && release(&log, error);
    free(log.held.text);
    return ok;
}
