/* What both programs do with a run: diagnose it, write the report, and choose the exit code. */
#pragma once

#include "base/options.h"
#include "diagnose/diagnose.h"
#include "report/report.h"

typedef struct {
    double expect;
    bool check;
} JudgeSettings;

extern const Option judge_options[];

/* What the run saved of these settings applies where the command line is silent. */
Inquiry judge_inquiry(const Run *run, const JudgeSettings *settings);

/* Prints the verdict on `out`. Fails, with EXIT_COULD_NOT_RUN, only if the report cannot be written. */
ExitCode judge_deliver(const Report *report, const JudgeSettings *settings, const char *folder, FILE *out,
                       Error *error);
/* Diagnoses first. */
ExitCode judge_and_report(const Inquiry *inquiry, const JudgeSettings *settings, const char *folder,
                          FILE *out, Error *error);
