#include "diagnose/slow/uplinks.h"

#include "base/alloc.h"
#include "base/stats.h"
#include "diagnose/slow/part_names.h"
#include "diagnose/slow/slow_bundles.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ACCUSED = 32, FEW_CHILDREN = 4 };

/* In a map that was not probed, the accused must explain this much of what is slow, and chance little of it.
 */
#define EXPLAINED_SHARE 0.7
#define MOST_BACKGROUND 0.05

typedef struct {
    uint32_t branch, rival; /* the rival explains as much, or is NOWHERE */
    double ratio;
    size_t bundles, outward, confirmed, strays;
    bool several_targets, several_far_leaves, inside_parent;
    Direction direction;
} Charge;

typedef struct {
    Study *study;
    const Layout *layout;
    SlowBundle *bundles;
    size_t count;
    double *scores; /* for each branch */
    Charge charges[MOST_ACCUSED];
    size_t charge_count;
} Search;

static bool leaf_under(const Layout *layout, uint32_t leaf, uint32_t branch)
{
    while (leaf < branch)
        leaf = layout->branches[leaf].parent;
    return leaf == branch;
}

static bool is_top(const Layout *layout, uint32_t branch)
{
    return layout->branches[branch].parent == NOWHERE && branch >= layout->leaf_count;
}

/* How the path from a leaf to an adapter crosses the branch's uplinks; the top's are its downlinks. */
static Direction crossing(const Layout *layout, uint32_t branch, uint32_t leaf, uint32_t to)
{
    bool leaves = leaf_under(layout, leaf, branch), enters = layout_under(layout, to, branch);
    if (leaves && enters)
        return is_top(layout, branch) ? DIRECTION_BOTH : 0;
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
    for (const SlowBundle *bundle = search->bundles; bundle < search->bundles + search->count; bundle++)
        if (!bundle->explained)
            add_to_crossed(search, bundle, -log(fmax(bundle->ratio, 0.01)));
    for (const SlowBundle *bundle = search->bundles; bundle < search->bundles + search->count; bundle++)
        if (bundle->explained)
            add_to_crossed(search, bundle, 1e-4 / (double)search->count);
    for (uint32_t branch = 0; branch < layout->branch_count; branch++)
        if (layout->branches[branch].level == level &&
            (best == NOWHERE || search->scores[branch] > search->scores[best]))
            best = branch;
    return best;
}

static Charge frame_charge(const Search *search, uint32_t branch)
{
    const Layout *layout = search->layout;
    uint32_t parent = layout->branches[branch].parent, target = NOWHERE, far_leaf = NOWHERE;
    Charge charge = {branch, NOWHERE};
    double *ratios = xcalloc(search->count, sizeof *ratios);
    for (const SlowBundle *bundle = search->bundles; bundle < search->bundles + search->count; bundle++) {
        Direction way = crossing(layout, branch, bundle->leaf, bundle->to);
        if (!way || bundle->explained)
            continue;
        uint32_t far = way == DIRECTION_SEND ? layout->adapters[bundle->to].leaf : bundle->leaf;
        charge.several_targets |= target != NOWHERE && target != bundle->to;
        charge.several_far_leaves |= far_leaf != NOWHERE && far_leaf != far;
        charge.inside_parent |= parent == NOWHERE || leaf_under(layout, far, parent);
        charge.direction |= way;
        charge.outward += way == DIRECTION_SEND;
        charge.confirmed += bundle->confirmed;
        charge.strays += bundle->seen.strays;
        ratios[charge.bundles++] = bundle->ratio;
        target = bundle->to;
        far_leaf = far;
    }
    charge.ratio = stats_median(ratios, charge.bundles);
    free(ratios);
    for (uint32_t other = 0; other < layout->branch_count; other++)
        if (other != branch && layout->branches[other].level == layout->branches[branch].level &&
            fabs(search->scores[other] - search->scores[branch]) < 1e-5 / (double)search->count)
            charge.rival = other;
    return charge;
}

/* A fault of the branch's own stands out from its siblings, and slows some paths to them. */
static bool fault_lies_higher(Search *search, const Charge *charge)
{
    const Layout *layout = search->layout;
    uint32_t parent = layout->branches[charge->branch].parent;
    if (parent == NOWHERE || layout->branches[parent].child_count < 2)
        return false;
    if (!charge->inside_parent || layout->branches[parent].child_count == 2)
        return !charge->inside_parent;
    memset(search->scores, 0, layout->branch_count * sizeof *search->scores);
    for (const SlowBundle *bundle = search->bundles; bundle < search->bundles + search->count; bundle++)
        if (bundle->ratio * search->study->capacities.enough <= charge->ratio)
            add_to_crossed(search, bundle, 1);
    double own = search->scores[charge->branch];
    size_t children = 0;
    for (uint32_t branch = 0; branch < layout->branch_count; branch++)
        if (layout->branches[branch].parent == parent)
            search->scores[children++] = search->scores[branch];
    return children <= FEW_CHILDREN ? stats_quantile(search->scores, children, 0) > 0.8 * own
                                    : stats_median(search->scores, children) > 0.6 * own;
}

static bool next_charge(Search *search, Charge *charge)
{
    *charge = frame_charge(search, most_involved(search, 1));
    while (charge->bundles && fault_lies_higher(search, charge)) {
        uint32_t parent = search->layout->branches[charge->branch].parent;
        uint32_t best = most_involved(search, search->layout->branches[parent].level);
        *charge = frame_charge(search, search->layout->branches[parent].parent == NOWHERE ? parent : best);
    }
    for (SlowBundle *bundle = search->bundles; bundle < search->bundles + search->count; bundle++)
        bundle->explained |= crossing(search->layout, charge->branch, bundle->leaf, bundle->to) &&
                             bundle->ratio >= search->study->capacities.enough * charge->ratio;
    return charge->bundles > 0;
}

/* How often a flow that is on no slow path is as slow as the charge says. */
static double background(const Search *search, const Residue *residue, const Charge *charge)
{
    double limit = charge->ratio / search->study->capacities.enough, alike = 0;
    for (size_t i = 0; i < residue->stray_count && residue->strays[i].ratio <= limit; i++)
        alike++;
    for (const SlowBundle *bundle = search->bundles; bundle < search->bundles + search->count; bundle++)
        alike -= bundle->seen.best <= 100 * limit ? bundle->seen.strays : 0;
    return alike / (double)residue->flows;
}

static bool is_confirmed(const Search *search, const Charge *charge, bool first)
{
    /* Paths to a single adapter could be slow through it, or by chance; and a rival could be told apart by
     * measuring more, unless there is no third branch or an earlier fault hides the difference. */
    bool spread = charge->several_targets || 4 * charge->confirmed >= 3 * (search->layout->leaf_count - 1);
    uint32_t parent = search->layout->branches[charge->branch].parent;
    bool only_two = parent == NOWHERE || search->layout->branches[parent].child_count == 2;
    return charge->confirmed >= 2 && spread && (charge->rival == NOWHERE || only_two || !first);
}

static bool is_evident(const Search *search, const Residue *residue, const Charge *charge)
{
    /* A cable serves most other leaves, and both ways. Back-pressure and chance give less. */
    size_t lesser_way =
        2 * charge->outward < charge->bundles ? charge->outward : charge->bundles - charge->outward;
    return 5 * lesser_way >= charge->bundles && charge->bundles >= 3 &&
           4 * charge->bundles >= 3 * search->layout->leaf_count && charge->strays >= 2 * charge->bundles &&
           charge->several_targets && (charge->several_far_leaves || search->layout->leaf_count == 2) &&
           background(search, residue, charge) < MOST_BACKGROUND;
}

/* How many of the first charges tell a story that covers the map without blaming most of the fabric. */
static size_t count_credible(const Search *search)
{
    size_t most = search->layout->leaf_count / 4 > 3 ? search->layout->leaf_count / 4 : 3, count = 0,
           covered = 0;
    while (count < search->charge_count && count < most &&
           8 * search->charges[count].bundles >= search->charges[0].bundles)
        covered += search->charges[count++].bundles;
    return (double)covered >= EXPLAINED_SHARE * (double)search->count ? count : 0;
}

static size_t mark_paths(const Search *search, const Charge *charge, Finding *finding)
{
    size_t pairs = 0;
    for (const SlowBundle *bundle = search->bundles; bundle < search->bundles + search->count; bundle++) {
        if (!crossing(search->layout, charge->branch, bundle->leaf, bundle->to) ||
            bundle->ratio < search->study->capacities.enough * charge->ratio ||
            bundle->ratio * search->study->capacities.enough > charge->ratio)
            continue;
        for (uint32_t from = 0; from < search->layout->adapter_count; from++)
            if (search->layout->adapters[from].leaf == bundle->leaf)
                pairs += study_mark_path(search->study, finding, from, bundle->to);
    }
    return pairs;
}

static void accuse(const Search *search, const Charge *charge)
{
    static const char *const ways[] = {"", "out of", "into", "into and out of"};
    Study *study = search->study;
    Finding finding = {KIND_SWITCH, .problem = PROBLEM_SLOW, .direction = charge->direction,
                       .ratio = charge->ratio, .confirmed = charge->confirmed >= 2};
    branch_add_parts(study, charge->branch, &finding.parts);
    char *label = branch_label(study, charge->branch);
    char *rival = charge->rival == NOWHERE ? NULL : branch_label(study, charge->rival);
    if (rival)
        branch_add_parts(study, charge->rival, &finding.alternatives);
    bool top = is_top(search->layout, charge->branch);
    finding.summary =
        xformat("%s %s%s%s carries %.0f%% of the usual rate", top ? "The way through" : "An uplink of", label,
                rival ? " or of " : "", rival ? rival : "", 100 * charge->ratio);
    size_t pairs = mark_paths(search, charge, &finding);
    char *again =
        xformat(" %zu of them were measured again on an idle fabric, and were as slow.", charge->confirmed);
    finding.evidence =
        xformat("%zu pairs on paths %s it were never fast, and contention cannot explain that.%s", pairs,
                top ? "through" : ways[charge->direction], finding.confirmed ? again : "");
    finding.action =
        xformat("Check the width, speed and error counters of the %slinks of %s%s%s. With ibnetdiscover's "
                "output and --routes, the cable itself can be named.",
                top ? "" : "up", label, rival ? " and of " : "", rival ? rival : "");
    findings_add(study->findings, finding);
    free(label);
    free(rival);
    free(again);
}

typedef struct {
    const Layout *layout;
    const Charge *charge;
} Upheld;

static bool charge_explains(const void *context, const Stray *stray)
{
    const Upheld *verdict = context;
    uint32_t leaf = verdict->layout->adapters[stray->from].leaf;
    return leaf != verdict->layout->adapters[stray->to].leaf &&
           crossing(verdict->layout, verdict->charge->branch, leaf, stray->to);
}

bool find_slow_uplinks(Study *study, Residue *residue, const Islands *islands)
{
    Search search = {study, &study->layout};
    search.bundles = slow_bundles_find(study, residue, islands, &search.count);
    search.scores = xcalloc(study->layout.branch_count, sizeof *search.scores);
    while (search.count && search.charge_count < MOST_ACCUSED &&
           next_charge(&search, &search.charges[search.charge_count]))
        search.charge_count++;
    size_t credible = count_credible(&search), upheld = 0;
    for (size_t i = 0; i < search.charge_count; i++) {
        const Charge *charge = &search.charges[i];
        if (is_confirmed(&search, charge, !upheld) || (i < credible && is_evident(&search, residue, charge)))
            search.charges[upheld++] = *charge;
    }
    for (size_t i = 0; i < upheld; i++) {
        accuse(&search, &search.charges[i]);
        residue_drop_strays(residue, charge_explains, &(Upheld){search.layout, &search.charges[i]});
    }
    free(search.bundles);
    free(search.scores);
    return upheld > 0;
}
