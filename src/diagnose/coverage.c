#include "diagnose/coverage.h"
#include "diagnose/facts.h"

#include "base/each.h"

#include <stdlib.h>

enum { MOST_NAMED = 5 };

void note_topology_files(const Topology *topology, Findings *findings)
{
    for (size_t i = 0; i < topology->notes.count; i++)
        findings_add_note(findings, "topology", "%s", topology->notes.items[i]);
    for (size_t i = 0; i < topology->route_notes.count; i++)
        findings_add_note(findings, "routes", "%s", topology->route_notes.items[i]);
}

static void note_endpoints(const Run *run, Strings *names, const char *what, const char *so,
                           Findings *findings)
{
    char *list = strings_join(names, MOST_NAMED);
    if (names->count)
        findings_add_note(findings, "unmatched", "%zu of %zu endpoints %s: %s. %s", names->count,
                          run->endpoint_count, what, list, so);
    free(list);
    strings_free(names);
}

void note_coverage(const Inquiry *inquiry, Findings *findings)
{
    const Run *run = inquiry->run;
    if (!inquiry->topology || !run->endpoint_count)
        return;
    Strings unmatched = {0}, guessed = {0};
    FOR_EACH (const Endpoint, endpoint, run->endpoints, run->endpoint_count) {
        Match match = endpoint_match(run, endpoint, inquiry->topology);
        if (match.kind == MATCH_NONE || match.kind == MATCH_GUESSED)
            strings_add(match.kind == MATCH_NONE ? &unmatched : &guessed, endpoint->name);
    }
    note_endpoints(run, &unmatched, "did not match the topology",
                   "Their paths say nothing about its switches and cables.", findings);
    note_endpoints(run, &guessed, "could be any of several ports that the topology has for their host",
                   "The first was taken.", findings);
    note_topology_files(inquiry->topology, findings);
}
