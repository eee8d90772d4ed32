#include "diagnose/slow/islands.h"

#include "base/alloc.h"
#include "diagnose/slow/part_names.h"

#include <stdlib.h>

/* Whether most leaves, two at least, form one island, and each other island is a single leaf. */
static bool only_leaves_are_cut_off(const Layout *layout, const Islands *islands)
{
    uint32_t mainland = NOWHERE;
    for (uint32_t i = 0; i < layout->adapter_count; i++) {
        uint32_t island = islands->of[i];
        if (layout->adapters[i].leaf == layout->adapters[island].leaf)
            continue;
        if (mainland != NOWHERE && mainland != island)
            return false;
        mainland = island;
    }
    return mainland != NOWHERE && 2 * (islands->count - 1) < layout->leaf_count;
}

Islands islands_find(const Study *study, const Residue *residue)
{
    const Layout *layout = &study->layout;
    Islands islands = {residue->islands, xcalloc(layout->adapter_count, sizeof(uint32_t))};
    for (uint32_t i = 0; study->capacities.dense && residue->slow_flows && i < layout->adapter_count; i++)
        islands.count += ++islands.sizes[islands.of[i]] == 2;
    if (islands.count > 1) {
        islands.crossing = residue->slow_ratios / (double)residue->slow_flows;
        islands.by_design = !only_leaves_are_cut_off(layout, &islands);
    }
    return islands;
}

void islands_free(Islands *islands)
{
    free(islands->sizes);
}

bool islands_explain(const Islands *islands, uint32_t from, uint32_t to, double ratio)
{
    return islands->by_design && islands->of[from] != islands->of[to] && ratio > islands->crossing / 2;
}

void islands_note(const Study *study, const Islands *islands)
{
    if (islands->count < 2)
        return;
    uint32_t adapters = study->layout.adapter_count, smallest = NOWHERE;
    for (uint32_t i = 0; i < adapters; i++)
        if (islands->sizes[i] > 1 && (smallest == NOWHERE || islands->sizes[i] < islands->sizes[smallest]))
            smallest = i;
    bool *chosen = xcalloc(adapters, sizeof *chosen);
    for (uint32_t i = 0; i < adapters; i++)
        chosen[i] = islands->of[i] == smallest;
    char *list = adapters_label(study, chosen);
    findings_add_note(
        study->findings, "tiers",
        "The hosts form %u groups that are fast inside and carry about %.0f%% of that between them; the "
        "smallest is %s. That is how a fabric with tiers looks. If yours has none, check the cables "
        "between those groups.",
        islands->count, 100 * islands->crossing, list);
    free(list);
    free(chosen);
}
