#include "topology/kept_notes.h"

#include <stdlib.h>
#include <string.h>

#define MARK "# fabricmap note: "

enum { MOST_NOTES = 16 };

void kept_notes_write(const Strings *notes, FILE *out)
{
    for (size_t i = 0; i < notes->count; i++) {
        char *note = text_printable(notes->items[i]);
        fprintf(out, MARK "%s\n", note);
        free(note);
    }
}

bool kept_note_take(const char *line, Strings *notes)
{
    bool marked = strncmp(line, MARK, strlen(MARK)) == 0;
    if (marked && notes->count < MOST_NOTES)
        strings_add(notes, line + strlen(MARK));
    return marked;
}
