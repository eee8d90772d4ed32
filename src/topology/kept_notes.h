/* What was wrong with the original of a file stays with the run's copy of it, as comments. */
#pragma once

#include "base/text.h"

#include <stdio.h>

void kept_notes_write(const Strings *notes, FILE *out);
/* Adds the line's note, if it is one. */
bool kept_note_take(const char *line, Strings *notes);
