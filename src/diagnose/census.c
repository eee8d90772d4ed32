#include "diagnose/census.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { PARTS_NAMED = 4, MOST_NOTES_OF_A_KIND = 8 };

void census_add(Census *census, char *fact, const char *part)
{
    if (!fact)
        return;
    census->index = census->index ? census->index : json_object();
    if (!json_object_get(census->index, fact)) {
        json_object_set_new_nocheck(census->index, fact, json_integer((json_int_t)census->count));
        APPEND(census->groups, census->count)->fact = xstrdup(fact);
    }
    strings_add(&census->groups[json_integer_value(json_object_get(census->index, fact))].parts, part);
    free(fact);
}

static void census_free(Census *census)
{
    for (size_t i = 0; i < census->count; i++) {
        free(census->groups[i].fact);
        strings_free(&census->groups[i].parts);
    }
    free(census->groups);
    json_decref(census->index);
}

static int larger_first(const void *one, const void *other)
{
    const CensusGroup *a = one, *b = other;
    return a->parts.count == b->parts.count  ? strcmp(b->fact, a->fact)
           : a->parts.count < b->parts.count ? 1
                                             : -1;
}

void census_note(Census *census, const char *kind, bool only_the_odd, Findings *findings)
{
    if (census->count)
        qsort(census->groups, census->count, sizeof *census->groups, larger_first);
    for (size_t i = only_the_odd; i < census->count && i < MOST_NOTES_OF_A_KIND; i++) {
        char *parts = strings_join(&census->groups[i].parts, PARTS_NAMED);
        if (only_the_odd)
            findings_add_note(findings, kind, "On %s, %s; on %zu other%s, %s.", parts, census->groups[i].fact,
                              census->groups->parts.count, text_plural(census->groups->parts.count),
                              census->groups->fact);
        else
            findings_add_note(findings, kind, "On %s, %s.", parts, census->groups[i].fact);
        free(parts);
    }
    if (census->count > MOST_NOTES_OF_A_KIND)
        findings_add_note(findings, kind,
                          "%zu more notes of the kind '%s' are left out; run.json has the facts.",
                          census->count - MOST_NOTES_OF_A_KIND, kind);
    census_free(census);
}
