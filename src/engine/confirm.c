#include "engine/confirm.h"

#include "base/alloc.h"
#include "base/clock.h"

#include <stdlib.h>

enum { MOST_DIAGNOSES = 6 };

typedef struct {
    const Inquiry *inquiry;
    Findings findings;
} Diagnosis;

static void run_diagnosis(void *opaque)
{
    Diagnosis *diagnosis = opaque;
    diagnosis->findings = diagnose(diagnosis->inquiry);
}

/* Measures probes[0] and those that go with it, and returns how many those are. */
static size_t measure_batch(Meter *meter, const Probe *probes, size_t most, double began)
{
    Run *run = meter->roster->run;
    Record *flows = xcalloc(most, sizeof *flows);
    size_t count = 0;
    do {
        flows[count] = (Record){.map = (uint32_t)probes[count].map, .pair = probes[count].pair};
    } while (++count < most && probes[count].with_previous &&
             maps_run_together(&run->maps[probes->map], &run->maps[probes[count].map]));
    meter_measure(meter, flows, count);
    for (const Record *flow = flows; flow < flows + count; flow++)
        if (flow->cell.status != STATUS_UNMEASURED)
            *APPEND(run->observations, run->observation_count) =
                (Observation){OBSERVED_ALONE,       flow->map,          flow->pair, flow->cell.status,
                              flow->cell.bandwidth, clock_now() - began};
    free(flows);
    return count;
}

void confirm_suspects(Meter *meter, const Inquiry *inquiry, double began)
{
    Run *run = meter->roster->run;
    double time_left = meter->settings->confirm_seconds;
    bool learned = true;
    for (int i = 0; i < MOST_DIAGNOSES && learned && time_left > 0; i++) {
        Diagnosis diagnosis = {.inquiry = inquiry};
        control_while(meter->roster->control, run_diagnosis, &diagnosis);
        const Findings *findings = &diagnosis.findings;
        if (findings->probe_count && i == 0 && !meter->settings->quiet)
            fputs("Measuring the suspects again, on an idle fabric\n", stderr);
        size_t known = run->observation_count;
        double deadline = clock_now() + time_left;
        for (size_t at = 0; at < findings->probe_count && clock_now() < deadline;)
            at += measure_batch(meter, findings->probes + at, findings->probe_count - at, began);
        time_left = deadline - clock_now();
        learned = run->observation_count > known;
        findings_free(&diagnosis.findings);
    }
    if (time_left <= 0)
        run_add_note(run, "unconfirmed", "--confirm-time ran out before every suspect was measured again.");
}
