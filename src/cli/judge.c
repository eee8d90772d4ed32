#include "cli/judge.h"

#include "report/terminal.h"

#include <stddef.h>

#define FIELD(name) offsetof(JudgeSettings, name)

const Option judge_options[] = {
    {"expect", "RATE", OPTION_RATE, FIELD(expect),
     "What a healthy link should carry, as in 25GB/s or 200Gb/s", .record = OPTION_SAVED},
    {"check", NULL, OPTION_FLAG, FIELD(check),
     "Exit with 3 if there are findings; in a comparison, new or worse ones"},
    {0},
};

Inquiry judge_inquiry(const Run *run, const JudgeSettings *settings)
{
    double saved = json_number_value(json_object_get(run->settings, "expect"));
    return (Inquiry){.run = run, .expect = settings->expect > 0 ? settings->expect : saved};
}

ExitCode judge_exit_code(const Findings *findings, const JudgeSettings *settings)
{
    if (!settings->check)
        return EXIT_DONE;
    for (size_t i = 0; i < findings->count; i++) {
        Change change = findings->items[i].change;
        if (change == CHANGE_NONE || change == CHANGE_NEW || change == CHANGE_WORSE)
            return EXIT_CHECK_FAILED;
    }
    return findings->verdict == VERDICT_INCOMPLETE ? EXIT_INCOMPLETE : EXIT_DONE;
}

ExitCode judge_deliver(const Report *report, const JudgeSettings *settings, const char *folder, FILE *out,
                       Error *error)
{
    bool written = report_write(report, folder, error);
    terminal_print(report, written ? folder : NULL, out);
    return written ? judge_exit_code(report->findings, settings) : EXIT_COULD_NOT_RUN;
}

/* Both runs are held to one expectation, and an earlier run without a topology borrows the later's. */
static Inquiry earlier_inquiry(const Input *baseline, const Inquiry *later)
{
    Inquiry earlier = judge_inquiry(baseline->run, &(JudgeSettings){.expect = later->expect});
    earlier.topology = baseline->topology ? baseline->topology : later->topology;
    return earlier;
}

ExitCode judge_and_report(const Inquiry *inquiry, const Input *baseline, const JudgeSettings *settings,
                          const char *folder, FILE *out, Error *error)
{
    Findings findings = diagnose(inquiry);
    Report report = {inquiry->run, &findings, inquiry->topology, .expect = inquiry->expect};
    Comparison comparison = {0};
    if (baseline && baseline->run) {
        Inquiry earlier = earlier_inquiry(baseline, inquiry);
        comparison = compare(&earlier, inquiry, &findings);
        report.comparison = &comparison;
    }
    ExitCode code = judge_deliver(&report, settings, folder, out, error);
    comparison_free(&comparison);
    findings_free(&findings);
    return code;
}
