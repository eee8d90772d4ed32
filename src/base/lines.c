#include "base/lines.h"

#include "base/alloc.h"
#include "base/units.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { CHUNK = 1 << 16 };

typedef struct {
    LineReader reader;
    void *state;
    Line line;
    char *buffer;
    size_t filled;
    bool after_return; /* a line feed that comes next belongs to the same ending */
} Reading;

/* Undoes what an editor, a web page or a terminal adds: byte-order marks, no-break spaces and colours. */
static void clean(char *text)
{
    char *kept = text = strpbrk(text, "\xef\xc2\033");
    for (; text && *text; text++) {
        size_t colour = strncmp(text, "\033[", 2) == 0 ? 2 + strspn(text + 2, "0123456789;") : 0;
        if (colour && (text[colour] == 'm' || text[colour] == 'K')) {
            text += colour;
        } else if (strncmp(text, "\xef\xbb\xbf", 3) == 0) {
            text += 2;
        } else if (strncmp(text, "\xc2\xa0", 2) == 0) {
            text++;
            *kept++ = ' ';
        } else {
            *kept++ = *text;
        }
    }
    if (kept)
        *kept = '\0';
}

static bool hand_over(Reading *reading, char *text, bool ended, Error *error)
{
    clean(text);
    reading->line.text = text;
    reading->line.ended = ended;
    bool ok = reading->reader(reading->state, &reading->line, error);
    reading->line.number++;
    return ok;
}

/* Hands over the buffer's whole lines and keeps the rest. No line ends before `searched`. */
static bool drain(Reading *reading, size_t searched, Error *error)
{
    char *start = reading->buffer, *stop = start + reading->filled, *end = start + searched;
    *stop = '\0';
    for (; (end += strcspn(end, "\r\n")) < stop; start = ++end) {
        if (!*end)
            return FAIL_AT(error, &reading->line,
                           "this is not plain text: unpack it if it is compressed, or save it as UTF-8");
        bool same_ending = reading->after_return && end == start;
        reading->after_return = *end == '\r';
        *end = '\0';
        if (!same_ending && !hand_over(reading, start, true, error))
            return false;
    }
    reading->filled = (size_t)(stop - start);
    memmove(reading->buffer, start, reading->filled + 1);
    return reading->filled <= LONGEST_LINE ||
           FAIL_AT(error, &reading->line, "the line is longer than the limit of %s",
                   format_size(LONGEST_LINE).text);
}

static bool read_stream(Reading *reading, FILE *in, uint64_t limit, Error *error)
{
    struct stat status;
    bool too_large = fstat(fileno(in), &status) == 0 && (uint64_t)status.st_size > limit;
    for (uint64_t total = 0; !too_large && !feof(in); too_large = total > limit) {
        size_t held = reading->filled;
        reading->buffer = xrealloc(reading->buffer, held + CHUNK + 1);
        size_t added = fread(reading->buffer + held, 1, CHUNK, in);
        if (ferror(in))
            return FAIL(error, "cannot read %s: %s", reading->line.path, strerror(errno));
        reading->filled += added;
        total += added;
        if (!drain(reading, held, error))
            return false;
    }
    if (too_large)
        return FAIL(error, "%s is larger than the limit of %s", reading->line.path, format_size(limit).text);
    return !reading->filled || hand_over(reading, reading->buffer, false, error);
}

bool lines_read(const char *path, uint64_t limit, LineReader reader, void *state, Error *error)
{
    FILE *in = fopen(path, "rb");
    if (!in)
        return FAIL(error, "cannot read %s: %s", path, strerror(errno));
    Reading reading = {reader, state, {path, 1}};
    bool ok = read_stream(&reading, in, limit, error);
    free(reading.buffer);
    fclose(in);
    return ok;
}
