/* Takes the pieces of a line from its front. Each function first passes over blanks, and moves `*at` beyond
 * the piece only if it is there. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define BLANKS " \t"

/* In any letter case. A space in `text` stands for any number of blanks. */
bool scan_text(char **at, const char *text);
/* Base 10, or base 16 with or without "0x". */
bool scan_number(char **at, int base, uint64_t most, uint64_t *value);
/* Ends the word in place, and returns it; NULL at the end of the line. */
char *scan_word(char **at);
