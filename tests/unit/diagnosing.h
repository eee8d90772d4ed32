/* What the tests of the diagnosis share. */
#pragma once

#include "unit.h"

#include "simulator/simulation.h"

/* 4 leaves of 4 hosts, in which no two flows of a shift share a cable. Cable 16 + 4l + s joins leaf l to
 * spine s. */
#define SMALL ((Design){4, 4, 4, 1})
/* 96 hosts, oversubscribed 2 to 1 and routed at random. Cable 96 + 6l + s joins leaf l to spine s. */
#define CROWDED ((Design){12, 8, 6, 1, .routing = ROUTING_SCATTERED, .seed = 7})

static inline Simulation measured(Scenario scenario, const Fault *faults, size_t count)
{
    scenario.noise = 0.01;
    Simulation simulation = simulation_new(&scenario);
    for (size_t i = 0; i < count; i++)
        simulation_plant(&simulation, faults[i]);
    simulation_measure(&simulation);
    return simulation;
}

static inline Findings from_file(const Simulation *simulation, const Topology *topology)
{
    return diagnose(&(Inquiry){simulation->run, .topology = topology});
}

static inline Findings live(Simulation *simulation, const Topology *topology)
{
    size_t turns = 0;
    return simulation_confirm(simulation, &(Inquiry){simulation->run, .topology = topology}, &turns);
}

static inline const Finding *only_finding(const Findings *findings, PartKind kind, const char *part)
{
    if (findings->count != 1)
        fail_msg("%zu findings; the last: %s", findings->count,
                 findings->count ? findings->items[findings->count - 1].summary : "");
    assert_string_equal(kind_names[findings->items->kind], kind_names[kind]);
    if (strings_find(&findings->items->parts, part) < 0)
        fail_msg("'%s' is not about %s", findings->items->summary, part);
    return findings->items;
}

/* The first note of that kind, or an empty string. */
static inline const char *note_of(const Findings *findings, const char *kind)
{
    for (size_t i = 0; i < findings->note_count; i++)
        if (strcmp(findings->notes[i].kind, kind) == 0)
            return findings->notes[i].text;
    return "";
}

static inline void assert_only_note(Findings findings, const char *kind, const char *words)
{
    if (findings.count)
        fail_msg("a finding: %s", findings.items->summary);
    assert_contains(note_of(&findings, kind), words);
    findings_free(&findings);
}

/* Multiplies the values for which `factor` says so. */
static inline void scale_map(Map *map, double (*factor)(size_t from, size_t to))
{
    for (size_t from = 0; from < map_side(map); from++) {
        for (size_t to = 0; to < map_side(map); to++) {
            Cell cell = map_cell(map, from, to);
            cell.bandwidth *= (float)factor(from, to);
            map_set_cell(map, from, to, cell);
        }
    }
}
