#include "diagnose/slow/branch_search.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/stats.h"

#include <stdlib.h>
#include <string.h>

enum { FEW_CHILDREN = 4 };

bool branch_is_top(const Layout *layout, uint32_t branch)
{
    return layout->branches[branch].parent == NOWHERE && branch >= layout->leaf_count;
}

Direction branch_crossing(const Layout *layout, uint32_t branch, uint32_t leaf, uint32_t to)
{
    bool leaves = layout_leaf_under(layout, leaf, branch), enters = layout_under(layout, to, branch);
    if (leaves && enters)
        return branch_is_top(layout, branch) ? DIRECTION_BOTH : 0;
    return leaves ? DIRECTION_SEND : enters ? DIRECTION_RECEIVE : 0;
}

static void add_to_crossed(Search *search, const SlowBundle *bundle, double weight)
{
    uint32_t ends[] = {bundle->leaf, search->layout->adapters[bundle->to].leaf};
    while (ends[0] != ends[1]) {
        int lower = ends[1] < ends[0];
        search->scores[ends[lower]] += weight;
        ends[lower] = search->layout->branches[ends[lower]].parent;
    }
}

/* The slower a path, the more it counts. Paths that are explained already only break ties. */
static uint32_t most_involved(Search *search, int level)
{
    const Layout *layout = search->layout;
    uint32_t best = NOWHERE;
    memset(search->scores, 0, layout->branch_count * sizeof *search->scores);
    FOR_EACH (const SlowBundle, bundle, search->bundles, search->count)
        if (!bundle->explained)
            add_to_crossed(search, bundle, -log(fmax(bundle->ratio, 0.01)));
    FOR_EACH (const SlowBundle, bundle, search->bundles, search->count)
        if (bundle->explained)
            add_to_crossed(search, bundle, 1e-4 / (double)search->count);
    for (uint32_t branch = 0; branch < layout->branch_count; branch++)
        if (layout->branches[branch].level == level &&
            (best == NOWHERE || search->scores[branch] > search->scores[best]))
            best = branch;
    return best;
}

static Lead frame_lead(const Search *search, uint32_t branch)
{
    const Layout *layout = search->layout;
    uint32_t target = NOWHERE, far_leaf = NOWHERE;
    Lead lead = {branch, NOWHERE};
    double *ratios = xcalloc(search->count, sizeof *ratios);
    FOR_EACH (const SlowBundle, bundle, search->bundles, search->count) {
        Direction way = branch_crossing(layout, branch, bundle->leaf, bundle->to);
        if (!way || bundle->explained)
            continue;
        uint32_t far = way == DIRECTION_SEND ? layout->adapters[bundle->to].leaf : bundle->leaf;
        lead.several_targets |= target != NOWHERE && target != bundle->to;
        lead.several_far_leaves |= far_leaf != NOWHERE && far_leaf != far;

        lead.direction |= way;
        lead.outward += way == DIRECTION_SEND;
        lead.confirmed += bundle->confirmed;
        lead.strays += bundle->seen.strays;
        ratios[lead.bundles++] = bundle->ratio;
        target = bundle->to;
        far_leaf = far;
    }
    lead.ratio = stats_median(ratios, lead.bundles);
    free(ratios);
    for (uint32_t other = 0; other < layout->branch_count; other++)
        if (other != branch && layout->branches[other].level == layout->branches[branch].level &&
            fabs(search->scores[other] - search->scores[branch]) < 1e-5 / (double)search->count)
            lead.rival = other;
    return lead;
}

/* Whether a path between the branch and one of its siblings is as slow as the lead says. */
static bool reaches_a_sibling(const Search *search, const Lead *lead, uint32_t parent)
{
    const Layout *layout = search->layout;
    FOR_EACH (const SlowBundle, bundle, search->bundles, search->count)
        if (!bundle->explained && branch_crossing(layout, lead->branch, bundle->leaf, bundle->to) &&
            layout_leaf_under(layout, bundle->leaf, parent) && layout_under(layout, bundle->to, parent) &&
            bundle->ratio * search->study->capacities.enough <= lead->ratio)
            return true;
    return false;
}

/* A fault of the branch's own stands out from its siblings, and slows some paths to them. */
static bool fault_lies_higher(Search *search, const Lead *lead)
{
    const Layout *layout = search->layout;
    uint32_t parent = layout->branches[lead->branch].parent;
    if (parent == NOWHERE || layout->branches[parent].child_count < 2)
        return false;
    if (!reaches_a_sibling(search, lead, parent))
        return true;
    if (layout->branches[parent].child_count == 2)
        return false;
    memset(search->scores, 0, layout->branch_count * sizeof *search->scores);
    FOR_EACH (const SlowBundle, bundle, search->bundles, search->count)
        if (bundle->ratio * search->study->capacities.enough <= lead->ratio)
            add_to_crossed(search, bundle, 1);
    double own = search->scores[lead->branch];
    size_t children = 0;
    for (uint32_t branch = 0; branch < layout->branch_count; branch++)
        if (layout->branches[branch].parent == parent)
            search->scores[children++] = search->scores[branch];
    return children <= FEW_CHILDREN ? stats_quantile(search->scores, children, 0) > 0.8 * own
                                    : stats_median(search->scores, children) > 0.6 * own;
}

static bool explains(const Search *search, const Lead *lead, const SlowBundle *bundle)
{
    return branch_crossing(search->layout, lead->branch, bundle->leaf, bundle->to) &&
           bundle->ratio >= search->study->capacities.enough * lead->ratio;
}

/* A sound branch that talks to several faulty ones can be chosen before them. */
static bool is_needed(const Search *search, const Lead *lead)
{
    FOR_EACH (const SlowBundle, bundle, search->bundles, search->count) {
        bool alone = explains(search, lead, bundle);
        for (const Lead *other = search->leads; alone && other < search->leads + search->lead_count; other++)
            alone = other == lead || !explains(search, other, bundle) ||
                    bundle->ratio * search->study->capacities.enough > other->ratio;
        if (alone)
            return true;
    }
    return false;
}

static bool next_lead(Search *search, Lead *lead)
{
    *lead = frame_lead(search, most_involved(search, 1));
    while (lead->bundles && fault_lies_higher(search, lead)) {
        uint32_t parent = search->layout->branches[lead->branch].parent;
        uint32_t best = most_involved(search, search->layout->branches[parent].level);
        *lead = frame_lead(search, search->layout->branches[parent].parent == NOWHERE ? parent : best);
    }
    FOR_EACH (SlowBundle, bundle, search->bundles, search->count)
        bundle->explained |= explains(search, lead, bundle);
    return lead->bundles > 0;
}

void branch_search(Search *search)
{
    search->scores = xcalloc(search->layout->branch_count, sizeof *search->scores);
    while (search->count && search->lead_count < MOST_LEADS &&
           next_lead(search, &search->leads[search->lead_count]))
        search->lead_count++;
    free(search->scores);
    for (size_t i = search->lead_count; i-- > 0;)
        if (!is_needed(search, &search->leads[i]))
            memmove(&search->leads[i], &search->leads[i + 1], (--search->lead_count - i) * sizeof(Lead));
}
