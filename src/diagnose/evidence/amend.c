#include "diagnose/evidence/amend.h"

#include "base/alloc.h"

#include <stdlib.h>

static void rename_part(Finding *finding, char *part)
{
    strings_free(&finding->parts);
    strings_take(&finding->parts, part);
}

void amend_with_cause(Finding *finding, const Suspect *suspect, Cause cause, bool first)
{
    if (first) {
        const Evidence *evidence = suspect->evidence;
        finding->kind = cause.of_host ? KIND_HOST : KIND_ENDPOINT;
        rename_part(finding, cause.of_host ? xstrdup(evidence->run->hosts[suspect->host].name)
                                           : port_part(evidence, suspect->port));
        amend_text(&finding->summary, ": ", xstrdup(cause.label));
        free(finding->action);
        finding->action = NULL;
    }
    amend_text(&finding->evidence, " ", cause.evidence);
    amend_text(&finding->action, " ", cause.action);
}

bool amend_with_port_causes(Finding *finding, const Suspect *suspect)
{
    static const CauseRule rules[] = {cause_slow_link, cause_slow_pcie, cause_errors};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        Cause cause = rules[i](suspect);
        if (cause.label)
            amend_with_cause(finding, suspect, cause, !found);
        found |= cause.label != NULL;
    }
    return found;
}

void amend_with_port_trouble(Finding *finding, PortFacts *port)
{
    Cause cause = cause_errors(&(Suspect){.port = port});
    if (cause.label)
        amend_text(&finding->evidence, " ", cause.evidence);
    free(cause.action);
    if (port_went_down(port))
        amend_text(&finding->evidence, " ",
                   xformat("%s was active when the run began, and its state was '%s' at the end.", port->name,
                           fact_text(port->facts, "final_state")));
    port->told = true;
}
