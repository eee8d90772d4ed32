#include "report/findings_json.h"

#include "base/each.h"
#include "run/manifest.h"

enum { FINDINGS_FORMAT = 1 };

static json_t *strings_json(const Strings *strings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < strings->count; i++)
        json_array_append_new(list, json_string(strings->items[i]));
    return list;
}

static json_t *finding_json(const Finding *finding)
{
    json_t *json = json_pack("{ss so ss ss so ss ss ss so sb}", "kind", kind_names[finding->kind], "parts",
                             strings_json(&finding->parts), "problem", problem_names[finding->problem],
                             "direction", direction_names[finding->direction], "ratio",
                             json_quantity(round(finding->ratio * 1000) / 1000), "summary", finding->summary,
                             "evidence", finding->evidence, "action", finding->action, "alternatives",
                             strings_json(&finding->alternatives), "confirmed", finding->confirmed);
    if (finding->change != CHANGE_NONE)
        json_object_set_new(json, "change", json_string(change_names[finding->change]));
    return json;
}

json_t *findings_to_json(const Findings *findings)
{
    json_t *items = json_array(), *notes = json_array();
    for (size_t i = 0; i < findings->count; i++)
        json_array_append_new(items, finding_json(&findings->items[i]));
    FOR_EACH (const Note, note, findings->notes, findings->note_count)
        json_array_append_new(notes, json_pack("{ss ss}", "kind", note->kind, "text", note->text));
    return json_pack("{si ss so so}", "format", FINDINGS_FORMAT, "verdict", verdict_names[findings->verdict],
                     "findings", items, "notes", notes);
}
