#include "diagnose/slow/slow_bundles.h"

#include "base/alloc.h"

#include <stdlib.h>

enum { FIRST_PROBES = 6, MOST_PROBES = 64, MOST_CROWDED = 256 };

static int by_suspicion(const void *one, const void *other)
{
    const SlowBundle *a = one, *b = other;
    int order = b->seen.strays * a->seen.slow_flows - a->seen.strays * b->seen.slow_flows;
    if (!order)
        order = a->seen.best - b->seen.best;
    if (!order)
        order = (a->to > b->to) - (a->to < b->to);
    return order ? order : (a->leaf > b->leaf) - (a->leaf < b->leaf);
}

/* Those that were never fast, the most suspect first. */
static SlowBundle *list_never_fast(const Study *study, const Residue *residue, const Islands *islands,
                                   size_t *count)
{
    const Layout *layout = &study->layout;
    uint32_t *on_leaf = xcalloc(layout->leaf_count, sizeof *on_leaf);
    for (uint32_t i = 0; i < layout->adapter_count; i++)
        if (layout->adapters[i].leaf != NOWHERE)
            on_leaf[layout->adapters[i].leaf] = i;
    SlowBundle *bundles = NULL;
    size_t crowded = 0;
    for (uint32_t leaf = 0; leaf < layout->leaf_count; leaf++) {
        for (uint32_t to = 0; to < layout->adapter_count; to++) {
            Bundle seen = residue->bundles.items[(size_t)leaf * layout->adapter_count + to];
            double ratio = fmax(seen.best, seen.strays ? (double)seen.stray_loads / seen.strays : 0) / 100;
            if (seen.slow_flows && ratio < study->capacities.enough &&
                !islands_explain(islands, on_leaf[leaf], to, ratio) &&
                (seen.strays || crowded++ < MOST_CROWDED))
                *APPEND(bundles, *count) = (SlowBundle){leaf, to, seen, ratio};
        }
    }
    free(on_leaf);
    if (bundles)
        qsort(bundles, *count, sizeof *bundles, by_suspicion);
    return bundles;
}

/* From the sound adapter on the leaf that was slowest to the target, in case routes do depend on the sender.
 */
static Trial trial_of(const Study *study, const SlowBundle *bundle)
{
    Trial trial = {NOWHERE, bundle->to, (float)bundle->ratio};
    double slowest = INFINITY;
    for (uint32_t from = 0; from < study->layout.adapter_count; from++) {
        if (study->layout.adapters[from].leaf != bundle->leaf ||
            capacities_never_full(&study->capacities, sending_link(from)))
            continue;
        double rate = study_rate(study, from, bundle->to);
        trial.from = rate < slowest ? from : trial.from;
        slowest = fmin(slowest, rate);
    }
    if (capacities_never_full(&study->capacities, receiving_link(bundle->to)))
        trial.from = NOWHERE;
    /* Under contention the map understates what a healthy path carries, and short windows would too. */
    trial.share = 2 * bundle->seen.strays >= bundle->seen.slow_flows ? trial.share : 0;
    return trial;
}

SlowBundle *slow_bundles_find(Study *study, const Residue *residue, const Islands *islands, size_t *count)
{
    size_t listed = 0;
    SlowBundle *bundles = residue->bundles.items ? list_never_fast(study, residue, islands, &listed) : NULL;
    bool any_slow = false;
    *count = 0;
    for (size_t i = 0; i < listed; i++) {
        SlowBundle bundle = bundles[i];
        Retest again = {OUTCOME_OPEN};
        if (any_slow ? i < MOST_PROBES : i < (bundle.seen.strays ? FIRST_PROBES : FIRST_PROBES / 2))
            again = retest(study, trial_of(study, &bundle), (Proof){1, 1});
        study->cleared += again.outcome == OUTCOME_FAST;
        any_slow |= bundle.confirmed = again.outcome == OUTCOME_SLOW;
        if (bundle.confirmed)
            bundle.ratio = again.fastest / again.healthy;
        if (bundle.confirmed || (!again.fast && 2 * bundle.seen.strays >= bundle.seen.slow_flows))
            bundles[(*count)++] = bundle;
    }
    return bundles;
}
