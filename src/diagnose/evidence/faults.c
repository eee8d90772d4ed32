#include "diagnose/evidence/faults.h"

#include "base/alloc.h"
#include "base/each.h"
#include "diagnose/evidence/amend.h"

#include <stdlib.h>
#include <string.h>

/* More slow links than this share of a rail are taken for its design, such as split cables. */
#define MOST_ODD_SHARE 0.1
enum { FEWEST_PEERS = 3, FEWEST_PORTS_FOR_A_RAIL = 4 };

static void accuse_port(const Evidence *evidence, PortFacts *port, Findings *findings)
{
    bool odd = port->peers >= FEWEST_PEERS &&
               (double)port->limited_peers <= fmax(1, MOST_ODD_SHARE * (double)port->peers);
    bool limited =
        odd && (port_link_is_slow(port) ||
                (port_pcie_is_slow(port) && pcie_trained_low(json_object_get(port->facts, "pcie"), "width")));
    if (port->told || !port->active || !(limited || port_has_errors(port) || port_went_down(port)))
        return;
    char *part = port_part(evidence, port);
    Finding finding = {KIND_ENDPOINT, .direction = DIRECTION_BOTH, .ratio = NAN, .confirmed = true};
    Suspect suspect = {evidence, port->host, port};
    if (port_went_down(port)) {
        finding.problem = PROBLEM_DEAD;
        finding.ratio = 0;
        finding.summary = xformat("%s went down during the run", part);
        finding.action = xformat("Check the cable of %s and its switch port.", part);
        amend_with_port_trouble(&finding, port);
    } else if (limited) {
        finding.problem = PROBLEM_SLOW;
        finding.ratio = fmin(port->own[LINK_RATE], port->own[PCIE_RATE]) /
                        fmin(port->usual[LINK_RATE], port->usual[PCIE_RATE]);
        finding.summary = xformat("%s can carry %.0f%% of the usual rate", part, 100 * finding.ratio);
        amend_with_port_causes(&finding, &suspect);
    } else {
        finding.problem = PROBLEM_ERRORS;
        finding.summary = xformat("%s needs attention, though it was not found slow", part);
        amend_with_cause(&finding, &suspect, cause_errors(&suspect), true);
    }
    if (!finding.parts.count)
        strings_add(&finding.parts, part);
    port->told = true;
    findings_add(findings, finding);
    free(part);
}

/* Cables do not fail all at once: errors on most of a rail have one cause, in what its ports share. */
static void accuse_rail(const Evidence *evidence, const PortFacts *example, Findings *findings)
{
    size_t ports = 0, damaged = 0;
    FOR_EACH (const PortFacts, port, evidence->ports, evidence->count) {
        bool on_rail = port->active && strcmp(port->rail, example->rail) == 0;
        ports += on_rail;
        damaged += on_rail && !port->told && port_has_errors(port);
    }
    if (damaged < FEWEST_PORTS_FOR_A_RAIL || 2 * damaged <= ports)
        return;
    FOR_EACH (PortFacts, port, evidence->ports, evidence->count)
        port->told |= strcmp(port->rail, example->rail) == 0 && port_has_errors(port);
    char *rises = port_counters_text(example, "errors");
    Finding finding = {
        KIND_RAIL,
        .problem = PROBLEM_ERRORS,
        .direction = DIRECTION_BOTH,
        .ratio = NAN,
        .confirmed = true,
        .summary = xformat("Most ports of the rail %s count errors", example->rail),
        .action = xstrdup("Read the error counters of the rail's switches before replacing any host's cable: "
                          "damaged packets are passed on.")};
    amend_text(&finding.evidence, "",
               xformat("Error counters rose on %zu of its %zu ports; on %s: %s.", damaged, ports,
                       evidence->run->hosts[example->host].name, rises));
    strings_add(&finding.parts, example->rail);
    findings_add(findings, finding);
    free(rises);
}

void evidence_add_faults(const Evidence *evidence, Findings *findings)
{
    Strings judged = {0};
    FOR_EACH (const PortFacts, port, evidence->ports, evidence->count) {
        if (port->told || !port->active || !port_has_errors(port) || strings_find(&judged, port->rail) >= 0)
            continue;
        strings_add(&judged, port->rail);
        accuse_rail(evidence, port, findings);
    }
    strings_free(&judged);
    for (size_t i = 0; i < evidence->count; i++)
        accuse_port(evidence, &evidence->ports[i], findings);
}
