/* Parts by what is true of them, so that ten thousand hosts give one note. */
#pragma once

#include "diagnose/findings.h"

typedef struct {
    char *fact;
    Strings parts;
} CensusGroup;

/* Starts zeroed. */
typedef struct {
    CensusGroup *groups;
    size_t count;
    json_t *index;
} Census;

/* `fact` is a clause, which this frees. With NULL it does nothing. */
void census_add(Census *census, char *fact, const char *part);

/* Notes each group as "On PARTS, FACT.", or only those that differ from the largest. Frees the census. */
void census_note(Census *census, const char *kind, bool only_the_odd, Findings *findings);
