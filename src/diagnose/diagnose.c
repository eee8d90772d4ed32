#include "diagnose/diagnose.h"

#include "diagnose/coverage.h"
#include "diagnose/cut_short.h"
#include "diagnose/evidence/evidence.h"
#include "diagnose/failures/absences.h"
#include "diagnose/failures/failures.h"
#include "diagnose/failures/flapping.h"
#include "diagnose/layers/layers.h"
#include "diagnose/slow/slow.h"

Findings diagnose(const Inquiry *inquiry)
{
    const Run *run = inquiry->run;
    Findings findings = {0};
    find_absences(run, &findings);
    find_failures(inquiry, &findings);
    find_slow_parts(inquiry, &findings);
    withdraw_unproven(run, &findings);
    find_flapping(inquiry, &findings);
    note_coverage(inquiry, &findings);
    layers_compare(run, &findings);
    evidence_explain(run, &findings);
    if (run->host_count == 1)
        findings_add_note(
            &findings, "no-network",
            "All ranks ran on %s, so this run crossed no network: it shows paths inside that host.",
            run->hosts[0].name);
    for (size_t i = 0; i < run->note_count; i++)
        findings_add_note(&findings, run->notes[i].kind, "%s", run->notes[i].text);
    findings.verdict = !run->complete   ? VERDICT_INCOMPLETE
                       : findings.count ? VERDICT_FAULTS
                                        : VERDICT_HEALTHY;
    return findings;
}
