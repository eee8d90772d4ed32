#include "diagnose/slow/link_findings.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/units.h"
#include "diagnose/slow/part_names.h"
#include "topology/names.h"

#include <stdlib.h>

enum { FEWEST_FOR_A_SWITCH = 4, TURNS_BEYOND_DOUBT = 7 };

static bool is_adapter(const Study *study, const Bottleneck *bottleneck)
{
    return bottleneck->part < study->layout.adapter_count;
}

static uint32_t slow_link(const Bottleneck *bottleneck)
{
    return 2 * bottleneck->part + (bottleneck->direction == DIRECTION_RECEIVE);
}

static char *describe(const Study *study, const Bottleneck *bottleneck)
{
    const Capacities *capacities = &study->capacities;
    uint32_t link = slow_link(bottleneck), turns = capacities->turns[link];
    float best = capacities->best[link], back = capacities->best[link ^ 1];
    char *carried =
        bottleneck->direction == DIRECTION_BOTH && fabsf(best - back) > 0.1F * best
            ? xformat("%s one way and %s the other", format_rate(best).text, format_rate(back).text)
            : xstrdup(format_rate(best).text);
    char *again = retest_sentence(&bottleneck->retest);
    bool one_way_unknown =
        bottleneck->direction != DIRECTION_BOTH && capacities_never_full(capacities, link ^ 1);
    char *text = xformat(
        "In %u round%s it never carried more than %s, where its like carry %s; this explains %zu slow "
        "pair%s.%s%s",
        turns, text_plural(turns), carried, format_rate(capacities->healthy[link]).text,
        bottleneck->explained, text_plural(bottleneck->explained), again,
        one_way_unknown ? " The other direction was never loaded enough to judge." : "");
    free(carried);
    free(again);
    return text;
}

Finding adapter_finding(const Study *study, uint32_t adapter, Problem problem, Direction direction,
                        double ratio)
{
    const Layout *layout = &study->layout;
    const Adapter *accused = &layout->adapters[adapter];
    Finding finding = {KIND_ENDPOINT, .problem = problem, .direction = direction, .ratio = ratio};
    part_add_label(study, adapter, &finding.parts);
    study_mark_adapter(study, &finding, adapter);
    bool port_known = accused->match.kind >= MATCH_NAME && !layout->topology->implied;
    char *far_end =
        port_known ? end_label(layout->topology, link_to(layout->topology, accused->match.link)) : NULL;
    finding.action = xformat("Check the link's %s on %s; reseat or replace its cable%s%s, then its adapter.",
                             problem == PROBLEM_FLAPPING ? "error counters" : "width and speed",
                             finding.parts.items[0], far_end ? " to " : "", far_end ? far_end : "");
    free(far_end);
    return finding;
}

static Finding accuse_adapter(const Study *study, const Bottleneck *bottleneck, Problem problem)
{
    Finding finding =
        adapter_finding(study, bottleneck->part, problem, bottleneck->direction, bottleneck->ratio);
    finding.summary = xformat("%s %s at %s of the usual rate%s", finding.parts.items[0],
                              direction_verb(bottleneck->direction), format_share(bottleneck->ratio).text,
                              problem == PROBLEM_FLAPPING ? ", on and off" : "");
    uint32_t leaf = study->layout.adapters[bottleneck->part].leaf;
    if (leaf != NOWHERE && study->layout.branches[leaf].adapter_count == 1 && !study->routes_hold)
        branch_add_parts(study, leaf, &finding.alternatives);
    finding.confirmed = study->capacities.dense && !bottleneck->alternatives.count &&
                        !finding.alternatives.count &&
                        study->capacities.turns[slow_link(bottleneck)] >= TURNS_BEYOND_DOUBT;
    return finding;
}

/* Between two adapters nothing tells a slow sender from a slow receiver. */
static Finding accuse_only_path(const Study *study, const Bottleneck *bottleneck, Problem problem)
{
    uint32_t from = bottleneck->direction & DIRECTION_SEND ? bottleneck->part : !bottleneck->part;
    Finding finding = {KIND_PAIR, .problem = problem, .direction = DIRECTION_SEND,
                       .ratio = bottleneck->ratio};
    part_add_label(study, from, &finding.parts);
    part_add_label(study, !from, &finding.parts);
    part_add_label(study, bottleneck->part, &finding.alternatives);
    study_mark_path(study, &finding, from, !from);
    finding.summary = xformat("%s sends to %s at %s of the rate the other way%s", finding.parts.items[0],
                              finding.parts.items[1], format_share(bottleneck->ratio).text,
                              problem == PROBLEM_FLAPPING ? ", on and off" : "");
    finding.action = xstrdup("Run again with a third host, to see which of the two is at fault.");
    return finding;
}

static void mark_pairs(const Study *study, const Bottleneck *bottleneck, Finding *finding)
{
    for (size_t i = 0; i < bottleneck->pair_count; i++)
        finding_mark(finding, study->layout.map_index, bottleneck->pairs[i]);
}

static bool routes_are_guessed(const Layout *layout)
{
    for (uint32_t i = 0; i < layout->adapter_count; i++)
        if (layout->adapters[i].match.kind == MATCH_GUESSED)
            return true;
    return false;
}

static Finding accuse_cable(const Study *study, const Bottleneck *bottleneck, Problem problem)
{
    const Topology *topology = study->layout.topology;
    const Cable *cable = layout_cable(&study->layout, 2 * bottleneck->part);
    Finding finding = {KIND_CABLE, cable_parts(topology, cable), problem, bottleneck->direction,
                       bottleneck->ratio};
    char *label = cable_label(topology, cable);
    char *target = node_label(topology, cable->ends[bottleneck->direction == DIRECTION_SEND].node);
    bool both = bottleneck->direction == DIRECTION_BOTH;
    finding.summary = xformat("%s carries %s of its rate, %s%s%s", label,
                              format_share(bottleneck->ratio).text, both ? "both ways" : "towards ",
                              both ? "" : target, problem == PROBLEM_FLAPPING ? ", on and off" : "");
    finding.summary[0] = 'T';
    finding.action =
        xformat("%s the error counters at both ends; reseat the cable, or replace it.",
                routes_are_guessed(&study->layout)
                    ? "Make sure that hosts with several adapters used their first, as the routes here "
                      "assume. Then read"
                    : "Read");
    mark_pairs(study, bottleneck, &finding);
    free(label);
    free(target);
    return finding;
}

static void note_bottleneck(Study *study, const Bottleneck *bottleneck)
{
    bool recovered = bottleneck->outcome == OUTCOME_FAST;
    char *evidence = describe(study, bottleneck);
    Strings label = {0};
    part_add_label(study, bottleneck->part, &label);
    findings_add_note(study->findings, recovered ? "recovered" : "suspect",
                      "Slow in the map, but not accused: %s. %s %s", label.items[0], evidence,
                      recovered
                          ? "It has recovered, or is slow only under load."
                          : "Back-pressure from another fault could be the cause; a live run can tell.");
    strings_free(&label);
    free(evidence);
}

/* Back-pressure works one way, where a bad cable is mostly slow in both. */
static bool may_be_a_victim(const Study *study, const Bottlenecks *all, const Bottleneck *bottleneck)
{
    return all->back_pressure && !is_adapter(study, bottleneck) && bottleneck->outcome == OUTCOME_OPEN &&
           (3 * bottleneck->undisturbed < bottleneck->explained ||
            (all->count > 1 && bottleneck->direction != DIRECTION_BOTH));
}

static void accuse_one(Study *study, const Bottleneck *bottleneck)
{
    Problem problem = bottleneck->outcome == OUTCOME_FLAPPING ? PROBLEM_FLAPPING : PROBLEM_SLOW;
    Finding finding = !is_adapter(study, bottleneck)     ? accuse_cable(study, bottleneck, problem)
                      : study->layout.adapter_count == 2 ? accuse_only_path(study, bottleneck, problem)
                                                         : accuse_adapter(study, bottleneck, problem);
    finding.evidence = describe(study, bottleneck);
    finding.confirmed |= bottleneck->outcome != OUTCOME_OPEN;
    for (size_t i = 0; i < bottleneck->alternatives.count; i++)
        part_add_label(study, bottleneck->alternatives.links[i], &finding.alternatives);
    findings_add(study->findings, finding);
}

/* The switch at one end of a part's cable, or NO_NODE. An adapter's leaf is its upper end. */
static uint32_t switch_at(const Layout *layout, uint32_t part, int end)
{
    if (part >= layout->adapter_count)
        return layout_cable(layout, 2 * part)->ends[end].node;
    uint32_t leaf = layout->adapters[part].leaf;
    return end && leaf != NOWHERE ? layout->branches[leaf].switches[0] : NO_NODE;
}

static bool is_alike(const Study *study, const Bottleneck *one, const Bottleneck *other)
{
    return other->outcome <= OUTCOME_SLOW && capacities_alike(&study->capacities, one->ratio, other->ratio);
}

/* Whether nearly all the used cables on that side of the switch are slow as `first` is. */
static bool side_is_slow(const Study *study, const Bottlenecks *all, const Bottleneck *first, int end)
{
    const Layout *layout = &study->layout;
    uint32_t node = switch_at(layout, first->part, end), used = 0, slow = 0;
    for (uint32_t link = slow_link(first) & 1; node != NO_NODE && link < layout->link_count; link += 2) {
        if (!study->capacities.turns[link] || switch_at(layout, link / 2, end) != node)
            continue;
        used++;
        slow += all->blame[link] != NOWHERE && is_alike(study, first, &all->items[all->blame[link]]);
    }
    return slow + !is_adapter(study, first) >= FEWEST_FOR_A_SWITCH && 4 * slow >= 3 * used;
}

static void accuse_switch(Study *study, const Bottlenecks *all, const Bottleneck *first, uint32_t node,
                          bool *done)
{
    const Layout *layout = &study->layout;
    Finding finding = {KIND_SWITCH, .problem = PROBLEM_SLOW, .direction = DIRECTION_BOTH,
                       .ratio = first->ratio};
    size_t cables = 0;
    FOR_EACH (const Bottleneck, other, all->items, all->count) {
        if (!is_alike(study, first, other) ||
            (switch_at(layout, other->part, 0) != node && switch_at(layout, other->part, 1) != node))
            continue;
        done[other - all->items] = true;
        cables++;
        finding.confirmed |= other->outcome == OUTCOME_SLOW;
        mark_pairs(study, other, &finding);
        if (is_adapter(study, other))
            study_mark_adapter(study, &finding, other->part);
    }
    char *part = node_part(layout->topology, node), *label = node_label(layout->topology, node);
    strings_add(&finding.parts, part);
    finding.summary = xformat("Switch %s carries %s of the usual rate on %zu of its ports", label,
                              format_share(first->ratio).text, cables);
    finding.evidence =
        xformat("None of those links carried much more than %s, where their like carry %s. So many "
                "cables seldom fail alike.",
                format_rate(study->capacities.best[slow_link(first)]).text,
                format_rate(study->capacities.healthy[slow_link(first)]).text);
    finding.action = xformat(
        "Check the port speeds, temperature and log of %s, and what its links have in common.", label);
    findings_add(study->findings, finding);
    free(part);
    free(label);
}

void report_bottlenecks(Study *study, const Bottlenecks *bottlenecks)
{
    bool *done = xcalloc(bottlenecks->count, sizeof *done);
    for (size_t i = 0; i < bottlenecks->count; i++) {
        const Bottleneck *first = &bottlenecks->items[i];
        for (int end = 0; end < 2 && !done[i] && first->outcome <= OUTCOME_SLOW; end++)
            if (side_is_slow(study, bottlenecks, first, end))
                accuse_switch(study, bottlenecks, first, switch_at(&study->layout, first->part, end), done);
    }
    for (size_t i = 0; i < bottlenecks->count; i++) {
        const Bottleneck *one = &bottlenecks->items[i];
        if (!done[i])
            (one->outcome == OUTCOME_FAST || may_be_a_victim(study, bottlenecks, one)
                 ? note_bottleneck
                 : accuse_one)(study, one);
    }
    free(done);
}
