#include "diagnose/slow/part_names.h"

#include "base/alloc.h"
#include "topology/names.h"

#include <stdlib.h>

enum { MOST_NAMED = 4 };

static char *join_owned(Strings *strings)
{
    char *text = strings_join(strings, MOST_NAMED);
    strings_free(strings);
    return text;
}

void part_add_label(const Study *study, uint32_t part, Strings *labels)
{
    const Layout *layout = &study->layout;
    char *label = part < layout->adapter_count
                      ? study_adapter_part(study, part)
                      : cable_label(layout->topology, layout_cable(layout, 2 * part));
    if (strings_find(labels, label) < 0)
        strings_add(labels, label);
    free(label);
}

void branch_add_parts(const Study *study, uint32_t branch, Strings *parts)
{
    const Branch *named = &study->layout.branches[branch];
    for (uint32_t i = 0; i < named->switch_count; i++)
        strings_take(parts, node_part(study->layout.topology, named->switches[i]));
}

char *branch_label(const Study *study, uint32_t branch)
{
    const Branch *named = &study->layout.branches[branch];
    Strings labels = {0};
    for (uint32_t i = 0; i < named->switch_count; i++)
        strings_take(&labels, node_label(study->layout.topology, named->switches[i]));
    char *list = join_owned(&labels),
         *label = xformat("%s%s", named->switch_count > 1 ? "one of " : "", list);
    free(list);
    return label;
}

char *adapters_label(const Study *study, const bool *chosen)
{
    Strings labels = {0};
    for (uint32_t i = 0; i < study->layout.adapter_count; i++)
        if (chosen[i])
            strings_take(&labels, study_adapter_part(study, i));
    return join_owned(&labels);
}
