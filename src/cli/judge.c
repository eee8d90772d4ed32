#include "cli/judge.h"

#include "report/terminal.h"

#include <stddef.h>

#define FIELD(name) offsetof(JudgeSettings, name)

const Option judge_options[] = {
    {"expect", "RATE", OPTION_RATE, FIELD(expect),
     "What a healthy link should carry, as in 25GB/s or 200Gb/s", .record = OPTION_SAVED},
    {"check", NULL, OPTION_FLAG, FIELD(check), "Exit with 3 if there are findings"},
    {0},
};

Inquiry judge_inquiry(const Run *run, const JudgeSettings *settings)
{
    double saved = json_number_value(json_object_get(run->settings, "expect"));
    return (Inquiry){.run = run, .expect = settings->expect > 0 ? settings->expect : saved};
}

ExitCode judge_deliver(const Report *report, const JudgeSettings *settings, const char *folder, FILE *out,
                       Error *error)
{
    ExitCode code = EXIT_DONE;
    if (!report_write(report, folder, error))
        code = EXIT_COULD_NOT_RUN;
    else if (settings->check && report->findings->count)
        code = EXIT_CHECK_FAILED;
    else if (settings->check && report->findings->verdict == VERDICT_INCOMPLETE)
        code = EXIT_INCOMPLETE;
    terminal_print(report, code == EXIT_COULD_NOT_RUN ? NULL : folder, out);
    return code;
}

ExitCode judge_and_report(const Inquiry *inquiry, const JudgeSettings *settings, const char *folder,
                          FILE *out, Error *error)
{
    Findings findings = diagnose(inquiry);
    ExitCode code =
        judge_deliver(&(Report){inquiry->run, &findings, inquiry->topology}, settings, folder, out, error);
    findings_free(&findings);
    return code;
}
