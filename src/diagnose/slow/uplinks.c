#include "diagnose/slow/uplinks.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/units.h"
#include "diagnose/slow/branch_search.h"
#include "diagnose/slow/part_names.h"

#include <stdlib.h>

/* In a map that was not probed, the accused must explain this much of what is slow, and chance little of it.
 */
#define EXPLAINED_SHARE 0.7
#define MOST_BACKGROUND 0.05

/* How often a flow that is on no slow path is as slow as the lead says. */
static double background(const Search *search, const Residue *residue, const Lead *lead)
{
    double limit = lead->ratio / search->study->capacities.enough, alike = 0;
    for (size_t i = 0; i < residue->stray_count && residue->strays[i].ratio <= limit; i++)
        alike++;
    FOR_EACH (const SlowBundle, bundle, search->bundles, search->count)
        alike -= bundle->seen.best <= 100 * limit ? bundle->seen.strays : 0;
    return alike / (double)residue->flows;
}

static bool is_confirmed(const Search *search, const Lead *lead, bool first)
{
    /* Paths to a single adapter could be slow through it, or by chance; and a rival could be told apart by
     * measuring more, unless there is no third branch or an earlier fault hides the difference. */
    bool spread = lead->several_targets || 4 * lead->confirmed >= 3 * (search->layout->leaf_count - 1);
    uint32_t parent = search->layout->branches[lead->branch].parent;
    bool only_two = parent == NOWHERE || search->layout->branches[parent].child_count == 2;
    return lead->confirmed >= 2 && spread && (lead->rival == NOWHERE || only_two || !first);
}

/* Back-pressure can drag sound paths down to the rate of a fault: an earlier lead, or an adapter of the
 * branch. */
static bool may_be_a_victim(const Search *search, const Lead *lead)
{
    const Capacities *capacities = &search->study->capacities;
    for (const Lead *earlier = search->leads; earlier < lead; earlier++)
        if (capacities_alike(capacities, earlier->ratio, lead->ratio))
            return true;
    for (uint32_t link = 0; link < search->layout->first_trunk; link++)
        if (capacities_never_full(capacities, link) && layout_under(search->layout, link / 2, lead->branch) &&
            capacities_alike(capacities, capacities_ratio(capacities, link), lead->ratio))
            return true;
    return false;
}

static bool is_evident(const Search *search, const Residue *residue, const Lead *lead)
{
    /* A cable serves most other leaves, and both ways. Back-pressure and chance give less. */
    size_t lesser_way = 2 * lead->outward < lead->bundles ? lead->outward : lead->bundles - lead->outward;
    return 5 * lesser_way >= lead->bundles && lead->bundles >= 3 &&
           4 * lead->bundles >= 3 * search->layout->leaf_count && lead->strays >= 2 * lead->bundles &&
           lead->several_targets && (lead->several_far_leaves || search->layout->leaf_count == 2) &&
           background(search, residue, lead) < MOST_BACKGROUND;
}

/* How many of the first leads tell a story that covers the map without blaming most of the fabric. */
static size_t count_credible(const Search *search)
{
    size_t most = search->layout->leaf_count / 4 > 3 ? search->layout->leaf_count / 4 : 3, count = 0,
           covered = 0;
    while (count < search->lead_count && count < most &&
           8 * search->leads[count].bundles >= search->leads[0].bundles)
        covered += search->leads[count++].bundles;
    return (double)covered >= EXPLAINED_SHARE * (double)search->count ? count : 0;
}

static size_t mark_paths(const Search *search, const Lead *lead, Finding *finding)
{
    size_t pairs = 0;
    FOR_EACH (const SlowBundle, bundle, search->bundles, search->count) {
        if (!branch_crossing(search->layout, lead->branch, bundle->leaf, bundle->to) ||
            !capacities_alike(&search->study->capacities, bundle->ratio, lead->ratio))
            continue;
        for (uint32_t from = 0; from < search->layout->adapter_count; from++)
            if (search->layout->adapters[from].leaf == bundle->leaf)
                pairs += study_mark_path(search->study, finding, from, bundle->to);
    }
    return pairs;
}

static void accuse(const Search *search, const Lead *lead)
{
    static const char *const ways[] = {"", "out of", "into", "into and out of"};
    Study *study = search->study;
    Finding finding = {KIND_SWITCH, .problem = PROBLEM_SLOW, .direction = lead->direction,
                       .ratio = lead->ratio, .confirmed = lead->confirmed >= 2};
    branch_add_parts(study, lead->branch, &finding.parts);
    char *label = branch_label(study, lead->branch);
    char *rival = lead->rival == NOWHERE ? NULL : branch_label(study, lead->rival);
    if (rival)
        branch_add_parts(study, lead->rival, &finding.alternatives);
    bool top = branch_is_top(search->layout, lead->branch);
    finding.summary =
        xformat("%s %s%s%s carries %s of the usual rate", top ? "The way through" : "An uplink of", label,
                rival ? " or of " : "", rival ? rival : "", format_share(lead->ratio).text);
    size_t pairs = mark_paths(search, lead, &finding);
    char *again =
        xformat(" %zu of them were measured again on an idle fabric, and were as slow.", lead->confirmed);
    finding.evidence =
        xformat("%zu pairs on paths %s it were never fast, and contention cannot explain that.%s", pairs,
                top ? "through" : ways[lead->direction], finding.confirmed ? again : "");
    finding.action =
        xformat("Check the width, speed and error counters of the %slinks of %s%s%s. With ibnetdiscover's "
                "output and --routes, the cable itself can be named.",
                top ? "" : "up", label, rival ? " and of " : "", rival ? rival : "");
    findings_add(study->findings, finding);
    free(label);
    free(rival);
    free(again);
}

static void note_victim(const Study *study, const Lead *lead)
{
    char *label = branch_label(study, lead->branch);
    findings_add_note(study->findings, "suspect",
                      "An uplink of %s seems to carry %s of the usual rate, but so does another faulty "
                      "part, whose back-pressure could be the cause. A live run can tell.",
                      label, format_share(lead->ratio).text);
    free(label);
}

typedef struct {
    const Layout *layout;
    const Lead *lead;
} Upheld;

static bool lead_explains(const void *context, const Stray *stray)
{
    const Upheld *verdict = context;
    uint32_t leaf = verdict->layout->adapters[stray->from].leaf;
    return leaf != verdict->layout->adapters[stray->to].leaf &&
           branch_crossing(verdict->layout, verdict->lead->branch, leaf, stray->to);
}

bool find_slow_uplinks(Study *study, Residue *residue, const Islands *islands)
{
    Search search = {study, &study->layout};
    search.bundles = slow_bundles_find(study, residue, islands, &search.count);
    branch_search(&search);
    size_t credible = count_credible(&search), upheld = 0;
    for (size_t i = 0; i < search.lead_count; i++) {
        const Lead *lead = &search.leads[i];
        bool evident = i < credible && is_evident(&search, residue, lead);
        if (is_confirmed(&search, lead, !upheld) || (evident && !may_be_a_victim(&search, lead)))
            search.leads[upheld++] = *lead;
        else if (evident)
            note_victim(study, lead);
    }
    for (size_t i = 0; i < upheld; i++) {
        accuse(&search, &search.leads[i]);
        residue_drop_strays(residue, lead_explains, &(Upheld){search.layout, &search.leads[i]});
    }
    free(search.bundles);
    return upheld > 0;
}
