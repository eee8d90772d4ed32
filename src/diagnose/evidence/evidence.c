#include "diagnose/evidence/evidence.h"

#include "base/alloc.h"
#include "diagnose/evidence/amend.h"
#include "diagnose/evidence/faults.h"
#include "diagnose/evidence/notes.h"

#include <stdlib.h>
#include <string.h>

/* The best of the finding's rows and columns that lie in the host's memory. */
static double best_carried(const Run *run, const Finding *finding)
{
    double best = NAN;
    for (size_t index = 0; index < finding->mark_count; index++) {
        const Mark *mark = &finding->marks[index];
        const Map *map = &run->maps[mark->map];
        for (size_t other = 0; other < map_side(map); other++) {
            size_t from = mark->pair.from == ANY_MEMBER ? other : mark->pair.from;
            size_t to = mark->pair.to == ANY_MEMBER ? other : mark->pair.to;
            if (map_endpoint(run, map, from)->gpu == NO_GPU && map_crosses_network(run, map, from, to))
                best = fmax(best, map_bandwidth(map, from, to));
        }
    }
    return best;
}

enum { MOST_SUSPECT_PORTS = 64 };

typedef struct {
    PortFacts *items[MOST_SUSPECT_PORTS];
    size_t count;
} SuspectPorts;

static void add_port(SuspectPorts *ports, PortFacts *port)
{
    if (port && ports->count < MOST_SUSPECT_PORTS)
        ports->items[ports->count++] = port;
}

/* The port that the finding names; or those that carried MPI; or, where that is not known, the only one. */
static SuspectPorts ports_behind(const Suspect *suspect, const char *named)
{
    const Evidence *evidence = suspect->evidence;
    SuspectPorts ports = {0};
    json_t *carriers = json_object_get(evidence->run->hosts[suspect->host].facts, "mpi_traffic"), *carrier;
    const char *name;
    if (*named) {
        add_port(&ports, evidence_port(evidence, suspect->host, named));
    } else if (suspect->in_mpi && json_object_size(carriers)) {
        json_object_foreach (carriers, name, carrier)
            add_port(&ports, evidence_port(evidence, suspect->host, name));
    } else {
        for (size_t i = evidence->first[suspect->host]; i < evidence->first[suspect->host + 1]; i++)
            add_port(&ports, evidence->ports[i].active ? &evidence->ports[i] : NULL);
        ports.count = ports.count == 1;
    }
    return ports;
}

static bool amend_with_likely_cause(Finding *finding, Suspect suspect, const SuspectPorts *ports)
{
    static const CauseRule rules[] = {cause_management_network, cause_far_placement, cause_slow_memory,
                                      cause_congestion};
    for (size_t rule = 0; rule < COUNT_OF(rules); rule++) {
        for (size_t i = 0; i == 0 || i < ports->count; i++) {
            suspect.port = ports->count ? ports->items[i] : NULL;
            Cause cause = rules[rule](&suspect);
            if (cause.label) {
                amend_with_cause(finding, &suspect, cause, true);
                return true;
            }
        }
    }
    return false;
}

static void explain_slowness(Finding *finding, Suspect suspect, const SuspectPorts *ports)
{
    for (size_t i = 0; i < ports->count; i++) {
        suspect.port = ports->items[i];
        if (amend_with_port_causes(finding, &suspect)) {
            ports->items[i]->told = true;
            return;
        }
    }
    if (amend_with_likely_cause(finding, suspect, ports))
        return;
    for (size_t i = 0; i < ports->count; i++)
        amend_text(
            &finding->evidence, " ",
            xformat(
                port_errors_known(ports->items[i])
                    ? "The counters of %s show no damage to what it received; only its switch can tell of "
                      "what it sent."
                    : "The error counters of %s are saturated, reset or unreadable, and so say nothing.",
                ports->items[i]->name));
}

/* Ports that lost their link with a switch or a rail that failed are part of that fault. */
static void cover_marked_ports(const Evidence *evidence, const Finding *finding)
{
    const Run *run = evidence->run;
    for (size_t index = 0; index < finding->mark_count; index++) {
        const Mark *mark = &finding->marks[index];
        const Map *map = &run->maps[mark->map];
        uint32_t member = mark->pair.from == ANY_MEMBER ? mark->pair.to : mark->pair.from;
        size_t first = member == ANY_MEMBER ? 0 : member,
               end = member == ANY_MEMBER ? map_side(map) : first + 1;
        for (size_t at = first; at < end; at++) {
            const Endpoint *endpoint = map_endpoint(run, map, at);
            Suspect suspect = {evidence, endpoint->host, .in_mpi = strcmp(map->layer, "mpi") == 0};
            SuspectPorts ports = ports_behind(&suspect, endpoint->port);
            for (size_t i = 0; i < ports.count; i++)
                ports.items[i]->told |=
                    port_went_down(ports.items[i]) ||
                    fact_number(port_counters(ports.items[i], "errors"), "link_downed") > 0;
        }
    }
}

static bool is_only_slow_rail(const Run *run, const Findings *findings, const Finding *finding,
                              const Host *host, const char *port)
{
    bool has_others = false;
    for (size_t i = 0; *port && i < run->endpoint_count; i++) {
        const Endpoint *endpoint = &run->endpoints[i];
        has_others |=
            &run->hosts[endpoint->host] == host && *endpoint->port && strcmp(endpoint->port, port) != 0;
    }
    size_t length = strlen(host->name);
    for (size_t i = 0; has_others && i < findings->count; i++) {
        const Finding *other = &findings->items[i];
        const char *part = other->parts.items[0];
        if (other != finding && other->problem == PROBLEM_SLOW && strncmp(part, host->name, length) == 0 &&
            strchr("/", part[length]))
            return false;
    }
    return has_others;
}

static void explain(const Evidence *evidence, const Findings *findings, Finding *finding)
{
    const Run *run = evidence->run;
    bool slow = finding->problem == PROBLEM_SLOW;
    if (!slow && (finding->kind == KIND_SWITCH || finding->kind == KIND_RAIL))
        cover_marked_ports(evidence, finding);
    const char *named;
    const Host *host =
        finding->kind == KIND_ENDPOINT ? part_host(run, finding->parts.items[0], &named) : NULL;
    if (!host)
        return;
    Suspect suspect = {evidence,
                       (size_t)(host - run->hosts),
                       NULL,
                       finding->ratio,
                       best_carried(run, finding),
                       seen_in(run, finding, "mpi"),
                       is_only_slow_rail(run, findings, finding, host, named)};
    SuspectPorts ports = ports_behind(&suspect, named);
    if (slow)
        explain_slowness(finding, suspect, &ports);
    for (size_t i = 0; !slow && i < ports.count; i++)
        amend_with_port_trouble(finding, ports.items[i]);
}

/* Several ports may have turned out to share one cause in their host. */
static void merge_same_parts(Findings *findings)
{
    Findings merged = {0};
    for (size_t i = 0; i < findings->count; i++)
        findings_add(&merged, findings->items[i]);
    free(findings->items);
    findings->items = merged.items;
    findings->count = merged.count;
}

/* Silent counters alone do not prove it: some adapters have none that can be read. */
static bool mpi_stayed_in_one_machine(const Run *run)
{
    size_t sharing = 0;
    for (size_t i = 0; i < run->host_count; i++) {
        const json_t *carriers = json_object_get(run->hosts[i].facts, "mpi_traffic");
        if (!json_is_object(carriers) || json_object_size(carriers))
            return false;
        sharing += json_is_true(json_object_get(run->hosts[i].facts, "shares_machine"));
    }
    return sharing + 1 == run->host_count && sharing;
}

/* Traffic that crossed no cable says nothing of one. */
static void drop_paces_of_shared_memory(const Run *run, Findings *findings)
{
    for (size_t i = findings->count; i-- > 0;) {
        const Finding *finding = &findings->items[i];
        bool of_pace = finding->problem == PROBLEM_SLOW || finding->problem == PROBLEM_FLAPPING;
        if (!of_pace || !seen_only_in(run, finding, "mpi"))
            continue;
        findings_remove(findings, i);
        findings_add_note(
            findings, "mpi-traffic",
            "The hosts share one machine, which the MPI layer never left: its uneven rates accuse no part.");
    }
}

void evidence_explain(const Run *run, Findings *findings)
{
    if (mpi_stayed_in_one_machine(run))
        drop_paces_of_shared_memory(run, findings);
    Evidence evidence = evidence_gather(run);
    for (size_t i = 0; i < findings->count; i++)
        explain(&evidence, findings, &findings->items[i]);
    merge_same_parts(findings);
    evidence_add_faults(&evidence, findings);
    evidence_add_notes(&evidence, findings);
    evidence_free(&evidence);
}
