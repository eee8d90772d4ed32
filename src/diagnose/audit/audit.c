#include "diagnose/audit/audit.h"

#include "base/each.h"
#include "diagnose/audit/parts.h"
#include "diagnose/coverage.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

int audit_compare_families(const char *one, const char *other)
{
    for (;; one++, other++) {
        one += strspn(one, DIGITS);
        other += strspn(other, DIGITS);
        int a = *one == '.' ? 0 : tolower((unsigned char)*one);
        int b = *other == '.' ? 0 : tolower((unsigned char)*other);
        if (a != b || !a)
            return a - b;
    }
}

static void note_size(const Topology *topology, Findings *findings)
{
    size_t switches = 0, ports = 0, between = 0;
    FOR_EACH (const Node, node, topology->nodes, topology->node_count) {
        switches += node->kind == NODE_SWITCH;
        ports += node->kind == NODE_ADAPTER && !node->internal;
    }
    for (size_t i = 0; i < topology->cable_count; i++)
        between += cable_joins_switches(topology, &topology->cables[i]);
    findings_add_note(findings, "fabric",
                      "The file has %zu switch%s in %d level%s, %zu %s%s and %zu %s%s between switches.",
                      switches, switches == 1 ? "" : "es", topology->top_level,
                      text_plural((size_t)topology->top_level), ports,
                      topology->implied ? "host" : "adapter port", text_plural(ports), between,
                      topology->implied ? "link" : "cable", text_plural(between));
}

Findings audit(const Topology *topology)
{
    Findings findings = {0};
    note_size(topology, &findings);
    note_topology_files(topology, &findings);
    if (topology->implied) {
        findings_add_note(&findings, "untested",
                          "Slurm's topology names no cables, ports or speeds, so only its form was checked. "
                          "Audit the output of ibnetdiscover for those.");
    } else {
        audit_links(topology, &findings);
        audit_uplinks(topology, &findings);
        audit_rails(topology, &findings);
    }
    findings.verdict = topology->partial ? VERDICT_INCOMPLETE
                       : findings.count  ? VERDICT_FAULTS
                                         : VERDICT_HEALTHY;
    return findings;
}
