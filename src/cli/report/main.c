/* fabricmap-report: everything that needs no cluster. */
#include "base/alloc.h"
#include "base/file.h"
#include "cli/judge.h"
#include "report/export/csv.h"
#include "run/folder.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>

#define PROGRAM "fabricmap-report"

typedef struct {
    const char *output;
    int format;
    JudgeSettings judge;
} Request;

static const char *const format_names[] = {"csv", NULL};
static void (*const exporters[])(const Run *, FILE *) = {csv_write};

static const Option report_options[] = {
    {"output", "DIR", OPTION_TEXT, offsetof(Request, output),
     "Where to write; by default the run's own folder"},
    {"format", "NAME", OPTION_CHOICE, offsetof(Request, format), "For export: csv", "csv",
     .choices = format_names},
    {0},
};

static ExitCode redraw(const Request *request, char **inputs, Error *error)
{
    Run *run = folder_open(inputs[0], error);
    const char *folder = request->output ? request->output : inputs[0];
    ExitCode code = EXIT_BAD_INPUT;
    if (run && file_make_folder(folder, error)) {
        Inquiry inquiry = judge_inquiry(run, &request->judge);
        code = judge_and_report(&inquiry, &request->judge, folder, stdout, error);
    }
    run_free(run);
    return code;
}

static ExitCode export(const Request *request, char **inputs, Error *error)
{
    Run *run = folder_open(inputs[0], error);
    if (!run)
        return EXIT_BAD_INPUT;
    exporters[request->format](run, stdout);
    run_free(run);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_DONE;
    error_set(error, "cannot write the export: %s", strerror(errno));
    return EXIT_COULD_NOT_RUN;
}

static ExitCode dispatch(const Request *request, const Strings *words, Error *error)
{
    static const struct {
        const char *name;
        size_t inputs;
        ExitCode (*run)(const Request *, char **inputs, Error *);
    } verbs[] = {{"export", 1, export}};
    for (size_t i = 0; words->count && i < COUNT_OF(verbs); i++) {
        if (strcmp(words->items[0], verbs[i].name) != 0)
            continue;
        if (words->count == 1 + verbs[i].inputs)
            return verbs[i].run(request, words->items + 1, error);
        error_set(error, "%s takes %zu argument%s (see " PROGRAM " --help)", verbs[i].name, verbs[i].inputs,
                  text_plural(verbs[i].inputs));
        return EXIT_BAD_INPUT;
    }
    if (words->count == 1)
        return redraw(request, words->items, error);
    error_set(error, "name one input (see " PROGRAM " --help)");
    return EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    Request request = {0};
    const OptionGroup groups[] = {{"Output", report_options, &request},
                                  {"Diagnosis", judge_options, &request.judge}};
    const Command command = {PROGRAM, "INPUT [OPTIONS]\nexport INPUT --format NAME",
                             "Diagnoses and draws a fabricmap run, anywhere, without MPI.", groups,
                             COUNT_OF(groups)};
    Arguments arguments;
    Error error = {""};
    ExitCode code = EXIT_DONE;
    if (!options_parse(&command, argc, argv, &arguments, &error))
        code = EXIT_BAD_INPUT;
    else if (arguments.help)
        options_print_help(&command, stdout);
    else if (arguments.version)
        puts(PROGRAM " " FABRICMAP_VERSION);
    else
        code = dispatch(&request, &arguments.words, &error);
    if (code == EXIT_BAD_INPUT || code == EXIT_COULD_NOT_RUN)
        error_print(PROGRAM, &error, code);
    arguments_free(&arguments);
    return (int)code;
}
