/* Strings and lists of strings. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char **items;
    size_t count;
} Strings;

/* A copy that is valid UTF-8 with no control characters: other bytes become \xNN. Every name from outside
 * passes through here as it enters the program. */
char *text_printable(const char *text);

/* Cuts white space from both ends, in place. */
char *text_trim(char *text);

/* A copy that a POSIX shell reads as one literal word. */
char *text_shell_word(const char *text);

/* "s" unless the count is one. */
const char *text_plural(size_t count);

/* The first adds a copy, and the second takes the text over. */
void strings_add(Strings *strings, const char *text);
void strings_take(Strings *strings, char *text);
/* The position of `text`, or -1. */
long strings_find(const Strings *strings, const char *text);
/* The trimmed, non-empty pieces of `text` between any of `separators`. */
Strings strings_split(const char *text, const char *separators);
/* "a, b, c and 7 more": at most `most` of the items. */
char *strings_join(const Strings *strings, size_t most);
void strings_free(Strings *strings);
