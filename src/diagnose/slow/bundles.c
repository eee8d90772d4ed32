#include "diagnose/slow/bundles.h"

#include "base/alloc.h"

#include <stdlib.h>

/* What entered an adapter from one leaf in this turn. */
struct Arrival {
    size_t turn;
    uint32_t leaf, flows;
    float least;
};

Bundles bundles_new(const Layout *layout)
{
    if (layout->leaf_count < 2)
        return (Bundles){0};
    return (Bundles){xcalloc((size_t)layout->leaf_count * layout->adapter_count, sizeof(Bundle)),
                     xcalloc(layout->adapter_count, sizeof(Arrival))};
}

void bundles_free(Bundles *bundles)
{
    free(bundles->items);
    free(bundles->arrivals);
}

Bundle *bundles_book(Bundles *bundles, const Study *study, const Flow *flow, size_t turn)
{
    const Layout *layout = &study->layout;
    uint32_t leaf = layout->adapters[flow->from].leaf, far_leaf = layout->adapters[flow->to].leaf;
    if (!bundles->items || leaf == far_leaf || leaf == NOWHERE || far_leaf == NOWHERE)
        return NULL;
    Arrival *arrival = &bundles->arrivals[flow->to];
    if (arrival->turn != turn || arrival->leaf != leaf)
        *arrival = (Arrival){turn, leaf, 0, flow->rate};
    arrival->flows++;
    arrival->least = flow->rate < arrival->least ? flow->rate : arrival->least;
    float percent = 100 * arrival->least * (float)arrival->flows /
                    capacities_between(&study->capacities, flow->from, flow->to, arrival->flows);
    Bundle *bundle = &bundles->items[(size_t)leaf * layout->adapter_count + flow->to];
    if (percent > (float)bundle->best)
        bundle->best = percent < 100 ? (uint8_t)percent : 100;
    return bundle;
}

void bundle_book_slow(Bundle *bundle, float load, bool stray)
{
    if (bundle->slow_flows == UINT8_MAX)
        return;
    bundle->slow_flows++;
    bundle->strays += stray;
    bundle->stray_loads += stray ? (uint16_t)lroundf(100 * load) : 0;
}
