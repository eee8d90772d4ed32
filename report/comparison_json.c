#include "report/comparison_json.h"

#include "run/manifest.h"

static json_t *side_json(const Run *run)
{
    return json_pack("{ss sb sI}", "started", run->started, "complete", run->complete, "hosts",
                     (json_int_t)run->host_count);
}

static json_t *match_json(const Comparison *comparison, const MapMatch *match)
{
    const Map *map = &comparison->after->maps[match->after];
    return json_pack("{sI sI ss ss sb sI so so}", "before", (json_int_t)match->before, "after",
                     (json_int_t)match->after, "layer", map->layer, "rail", map->rail, "same_settings",
                     match->same_settings, "pairs", (json_int_t)match->pairs, "ratio",
                     json_quantity(match->same_settings ? round(match->ratio * 1000) / 1000 : NAN), "noise",
                     json_quantity(round(match->noise * 1000) / 1000));
}

static json_t *difference_json(const Difference *difference)
{
    return json_pack("{ss ss ss ss}", "kind", difference_names[difference->kind], "part", difference->part,
                     "before", difference->before, "after", difference->after);
}

json_t *comparison_to_json(const Comparison *comparison)
{
    json_t *maps = json_array(), *differences = json_array();
    for (size_t i = 0; i < comparison->match_count; i++)
        json_array_append_new(maps, match_json(comparison, &comparison->matches[i]));
    for (size_t i = 0; i < comparison->difference_count; i++)
        json_array_append_new(differences, difference_json(&comparison->differences[i]));
    return json_pack("{so so so so sI}", "before", side_json(comparison->before), "after",
                     side_json(comparison->after), "maps", maps, "differences", differences, "unsettled",
                     (json_int_t)comparison->unsettled);
}
