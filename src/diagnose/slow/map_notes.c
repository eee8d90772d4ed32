#include "diagnose/slow/map_notes.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/units.h"
#include "diagnose/slow/part_names.h"
#include "topology/names.h"

#include <stdlib.h>

/* Below these parts of the best possible, the matter is worth a note. */
#define NOTED_EFFICIENCY 0.5
#define NOTED_CONTENTION 0.93
#define LOOKS_OVERSUBSCRIBED 0.7

/* With several maps, a note begins with the one that it is about. */
static void add_note(const Study *study, const char *kind, char *text)
{
    char *title = map_title(study->layout.map);
    bool titled = study->layout.run->map_count > 1;
    findings_add_note(study->findings, kind, "%s%s%s", titled ? title : "", titled ? ": " : "", text);
    free(title);
    free(text);
}

static bool same_class(const Study *study, uint32_t one, uint32_t other)
{
    const float *healthy = study->capacities.healthy;
    double nominal = study->layout.adapters[one].nominal;
    return nominal == study->layout.adapters[other].nominal &&
           (nominal != study->capacities.nominal || healthy[2 * one] == healthy[2 * other]);
}

static void note_class(const Study *study, uint32_t first, bool *noted)
{
    const Layout *layout = &study->layout;
    bool *chosen = xcalloc(layout->adapter_count, sizeof *chosen);
    for (uint32_t i = first; i < layout->adapter_count; i++)
        noted[i] |= chosen[i] = same_class(study, first, i);
    char *list = adapters_label(study, chosen);
    double nominal = layout->adapters[first].nominal;
    if (nominal != study->capacities.nominal)
        add_note(
            study, "generations",
            xformat(
                "The nominal rate is %s for most links, but %s for %s. Each is judged by its own. If they "
                "should be alike, a link has come up too narrow or too slow.",
                format_rate(study->capacities.nominal).text, format_rate(nominal).text, list));
    else
        add_note(study, "tiers",
                 xformat("%s carry about %s, where others carry %s. So many alike suggest other hardware or "
                         "settings, and they are judged among themselves; --expect holds all to one rate.",
                         list, format_rate(study->capacities.healthy[2 * first]).text,
                         format_rate(study->capacities.usual).text));
    free(list);
    free(chosen);
}

void note_adapters(const Study *study, double expect)
{
    const Layout *layout = &study->layout;
    const Capacities *capacities = &study->capacities;
    bool *noted = xcalloc(layout->adapter_count, sizeof *noted);
    for (uint32_t i = 0; i < layout->adapter_count; i++) {
        double nominal = layout->adapters[i].nominal;
        bool differs = nominal == capacities->nominal
                           ? capacities->healthy[2 * i] < capacities->enough * capacities->usual
                           : nominal > 0 && capacities->nominal > 0;
        if (differs && !noted[i])
            note_class(study, i, noted);
    }
    free(noted);
    if (expect <= 0 && capacities->usual < NOTED_EFFICIENCY * capacities->nominal)
        add_note(
            study, "efficiency",
            xformat(
                "A usual host carries %s, %.0f%% of its link's nominal %s. The message size, the processor "
                "or PCIe may be the limit; with --expect, a fabric that is slow everywhere is a finding.",
                format_rate(capacities->usual).text, 100 * capacities->usual / capacities->nominal,
                format_rate(capacities->nominal).text));
}

/* The nominal rate of the map's adapters on each leaf, over that of its uplinks. */
static void note_cabled_oversubscription(const Study *study)
{
    const Layout *layout = &study->layout;
    double *below = xcalloc(layout->branch_count, sizeof *below), most = 0;
    FOR_EACH (const Adapter, adapter, layout->adapters, layout->adapter_count)
        for (uint32_t at = adapter->leaf; at != NOWHERE; at = layout->branches[at].parent)
            below[at] += adapter->nominal;
    uint32_t worst = NOWHERE;
    for (uint32_t at = 0; at < layout->branch_count; at++) {
        double above = 0;
        for (uint32_t i = 0; i < layout->branches[at].switch_count; i++) {
            const Node *node = &layout->topology->nodes[layout->branches[at].switches[i]];
            FOR_EACH (const LinkId, link, node->links, node->link_count)
                above +=
                    link_goes_up(layout->topology, *link) ? link_cable(layout->topology, *link)->rate : 0;
        }
        if (above > 0 && below[at] > most * above &&
            layout->branches[at].adapter_count < layout->adapter_count) {
            most = below[at] / above;
            worst = at;
        }
    }
    free(below);
    if (most * NOTED_CONTENTION <= 1)
        return;
    char *label = node_label(layout->topology, layout->branches[worst].switches[0]);
    add_note(
        study, "oversubscription",
        xformat("The fabric is oversubscribed by up to %.1f to 1, at %s: the hosts of this run can send more "
                "than the uplinks above them carry.",
                most, label));
    free(label);
}

static void note_contention(const Study *study, const Residue *residue)
{
    double share = residue->wide_turns ? residue->wide_sum / (double)residue->wide_turns : 1;
    double whole = study->capacities.usual * floor(study->layout.adapter_count / 2.0);
    if (share < NOTED_CONTENTION)
        add_note(
            study, "contention",
            xformat("%.0f%% of the pairs are slowed %s, which is no fault. Rounds that send across the whole "
                    "fabric get %.0f%% of the hosts' rate, and %.0f%% at worst: a bisection bandwidth of %s "
                    "each way, of a possible %s.",
                    100.0 * (double)residue->crowded_flows / (double)residue->flows,
                    study->routes_hold ? "by flows that share their cables"
                                       : "under load, as when flows share cables",
                    100 * share, 100 * residue->wide_worst, format_rate(share * whole).text,
                    format_rate(whole).text));
    if (share >= NOTED_CONTENTION && study->layout.map->schedule.pattern == PATTERN_BISECTION)
        add_note(study, "bisection",
                 xformat("Between random halves, the hosts get %.0f%% of their rate: a bisection bandwidth "
                         "of %s each way.",
                         100 * share, format_rate(share * whole).text));
    if (study->cleared)
        add_note(
            study, "recovered",
            xformat(
                "%zu path%s slow under load, and fast when measured again alone: contention, or a passing "
                "disturbance.",
                study->cleared, study->cleared == 1 ? " was" : "s were"));
}

void note_fabric(const Study *study, const Residue *residue)
{
    const Topology *topology = study->layout.topology;
    note_contention(study, residue);
    if (study->layout.leaf_count && !topology->implied)
        note_cabled_oversubscription(study);
    else if (residue->wide_turns && residue->wide_best < LOOKS_OVERSUBSCRIBED)
        add_note(
            study, "oversubscription",
            xformat("No round that sends across the whole fabric gets over %.0f%% of the hosts' rate. The "
                    "uplinks are oversubscribed by about %.1f to 1, or the routes use them unevenly.",
                    100 * residue->wide_best, 1 / residue->wide_best));
    if (layout_has_routes(&study->layout) && !study->routes_hold)
        add_note(
            study, "routes",
            xformat("The forwarding tables do not fit the measurements: %s. A slow cable may go unnamed, or "
                    "be found only as far as its switch.",
                    study->capacities.overloaded ? "by them, cables carried more than they can, which points "
                                                   "to adaptive routing or old tables"
                                                 : "many flows are slow where no cable was full, which "
                                                   "points to back-pressure or old tables"));
}

static void note_idle_cables(const Study *study, const Bottlenecks *bottlenecks)
{
    const Layout *layout = &study->layout;
    size_t cables = 0, unused = 0;
    Strings light = {0};
    for (uint32_t link = layout->first_trunk; link < layout->link_count; link += 2) {
        const Cable *cable = layout_cable(layout, link);
        if (!cable_joins_switches(layout->topology, cable))
            continue;
        cables++;
        bool idle = !study->capacities.turns[link] && !study->capacities.turns[link + 1];
        bool judged = true;
        for (uint32_t way = link; way < link + 2; way++)
            judged &= bottlenecks->blame[way] != NOWHERE || !capacities_never_full(&study->capacities, way);
        unused += idle;
        if (!judged && !idle) {
            char *label = cable_label(layout->topology, cable);
            strings_add(&light, label);
            free(label);
        }
    }
    char *list = strings_join(&light, 3);
    if (unused)
        add_note(study, "untested",
                 xformat("%zu of the %zu cables between switches carried none of this run's traffic.", unused,
                         cables));
    if (light.count)
        add_note(study, "untested",
                 xformat("%zu of the %zu cables between switches %s never loaded enough, one way or both, to "
                         "show a mild fault: %s.",
                         light.count, cables, light.count == 1 ? "was" : "were", list));
    free(list);
    strings_free(&light);
}

static void note_slowest_hop(const Study *study)
{
    Flow slowest = {.rate = INFINITY};
    for (Replay replay = replay_start(&study->layout); replay_next(&replay);)
        FOR_EACH (const Flow, flow, replay.flows, replay.count)
            slowest = flow->rate < slowest.rate ? *flow : slowest;
    const Layout *layout = &study->layout;
    add_note(study, "slowest-hop",
             xformat("The ring's slowest hop is from %s to %s, at %s; a usual hop carries %s.",
                     map_endpoint(layout->run, layout->map, slowest.pair.from)->name,
                     map_endpoint(layout->run, layout->map, slowest.pair.to)->name,
                     format_rate(slowest.rate).text, format_rate(study->capacities.usual).text));
}

static void note_sparse(const Study *study)
{
    const Layout *layout = &study->layout;
    size_t idle = 0;
    for (uint32_t link = 0; link < layout->first_trunk; link += 2)
        idle += !study->capacities.turns[link] || !study->capacities.turns[link + 1];
    char *unloaded =
        xformat(" %zu endpoint%s not measured in both directions.", idle, idle == 1 ? " was" : "s were");
    bool quick = json_is_true(json_object_get(layout->run->settings, "quick"));
    add_note(
        study, "untested",
        xformat(
            "This %srun measured %zu of %zu pairs across the network. It did not test the other pairs%s.%s",
            quick ? "quick " : "", study->capacities.flows, study->capacities.pairs,
            study->routes_hold ? "" : ", nor any cable between switches that only they cross",
            idle ? unloaded : ""));
    free(unloaded);
}

void note_reach(const Study *study, const Bottlenecks *bottlenecks)
{
    const Layout *layout = &study->layout;
    bool quick = json_is_true(json_object_get(layout->run->settings, "quick"));
    if (layout->map->schedule.pattern == PATTERN_RING)
        note_slowest_hop(study);
    if (!study->capacities.dense || (quick && study->capacities.flows < study->capacities.pairs))
        note_sparse(study);
    if (study->routes_hold)
        note_idle_cables(study, bottlenecks);
    if (layout->adapter_count <= 3)
        findings_add_note(
            study->findings, "few-hosts", "%s --expect gives a rate to judge by.",
            layout->adapter_count == 2
                ? "With two hosts, one direction can only be compared with the other: a slow sender "
                  "cannot be told from a slow receiver, and a link that is slow both ways looks healthy."
                : "With three hosts, one slow host stands out, but two cannot be told from a fabric "
                  "that is slow everywhere.");
    if (study->capacities.enough < 0.7)
        add_note(study, "noise",
                 xformat("The hosts differ so much that only a part below %.0f%% of the usual rate "
                         "can be told from the rest.",
                         100 * study->capacities.enough));
}
