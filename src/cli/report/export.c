/* fabricmap-report export */
#include "base/alloc.h"
#include "cli/input.h"
#include "cli/judge.h"
#include "cli/report/subcommand.h"
#include "report/export/csv.h"

#include <errno.h>
#include <string.h>

static int format;
static JudgeSettings judge;
static FabricFiles fabric;

static const char *const format_names[] = {"csv", NULL};
static void (*const exporters[])(const Run *, FILE *) = {csv_write};

static const Option export_options[] = {
    {"format", "NAME", OPTION_CHOICE, 0, "csv", "csv", .choices = format_names},
    {0},
};

static const OptionGroup groups[] = {
    {"Output", export_options, &format},
    {"Diagnosis", judge_options, &judge},
    {"Fabric", fabric_options, &fabric},
};

static ExitCode export(char **inputs, Error *error)
{
    Input input;
    if (!input_open(&input, inputs[0], &fabric, error))
        return EXIT_BAD_INPUT;
    exporters[format](input.run, stdout);
    input_close(&input);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_DONE;
    error_set(error, "cannot write the export: %s", strerror(errno));
    return EXIT_COULD_NOT_RUN;
}

const Subcommand export_subcommand = {
    "export",
    1,
    {PROGRAM, "export INPUT --format NAME", "Writes a run to standard output, for other programs.", groups,
     COUNT_OF(groups)},
    export,
};
