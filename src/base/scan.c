#include "base/scan.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static char *after_blanks(char *text)
{
    while (*text == ' ' || *text == '\t')
        text++;
    return text;
}

bool scan_text(char **at, const char *text)
{
    char *next = after_blanks(*at);
    for (; *text; text++) {
        if (*text == ' ')
            next = after_blanks(next);
        else if (tolower((unsigned char)*next++) != tolower((unsigned char)*text))
            return false;
    }
    *at = next;
    return true;
}

bool scan_number(char **at, int base, uint64_t most, uint64_t *value)
{
    char *start = after_blanks(*at), *end;
    if (!isxdigit((unsigned char)*start))
        return false;
    errno = 0;
    uint64_t number = strtoull(start, &end, base);
    if (errno || end == start || number > most)
        return false;
    *value = number;
    *at = end;
    return true;
}

char *scan_word(char **at)
{
    char *word = after_blanks(*at), *end = word + strcspn(word, BLANKS);
    *at = end + (*end != '\0');
    *end = '\0';
    return *word ? word : NULL;
}
