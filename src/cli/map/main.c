/* fabricmap: rank 0 conducts the run and reports it; the other ranks serve. */
#include "base/alloc.h"
#include "base/clock.h"
#include "cli/map/request.h"
#include "cli/map/saved_settings.h"
#include "engine/engine.h"
#include "engine/launch.h"
#include "engine/worker.h"
#include "run/folder.h"

#include <stdlib.h>
#include <time.h>

#define PROGRAM "fabricmap"
#define ISOLATION_SECONDS 3600.0

/* Rank 0's work. */
typedef struct {
    const Request *request;
    Run *run;
    char *folder;
    Inquiry inquiry;
    ExitCode code;
    Error error;
} Job;

static Run *new_run(const Request *request, ClockInfo clock)
{
    Run *run = run_new();
    char started[32];
    time_t now = time(NULL);
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
    free(run->started);
    run->started = xstrdup(started);
    json_object_update_new(run->settings, settings_to_json(&request->command));
    json_object_update_new(run->software,
                           json_pack("{ss so}", "fabricmap", FABRICMAP_VERSION, "mpi", launch_library()));
    json_object_update_new(
        run->timer, json_pack("{ss sf}", "source", clock.source, "ticks_per_second", clock.ticks_per_second));
    return run;
}

static void create_folder(void *opaque)
{
    Job *job = opaque;
    job->folder = folder_create(job->request->output, &job->error);
    if (!job->folder)
        job->code = EXIT_BAD_INPUT;
    else if (!folder_save(job->run, job->folder, &job->error) ||
             !folder_map_matrices(job->run, job->folder, &job->error))
        job->code = EXIT_COULD_NOT_RUN;
}

static void report(void *opaque)
{
    Job *job = opaque;
    job->code = judge_and_report(&job->inquiry, NULL, &job->request->judge, job->folder, stdout, &job->error);
    if (job->code != EXIT_COULD_NOT_RUN && !job->run->complete)
        job->code = EXIT_INCOMPLETE;
}

static void announce(const Job *job)
{
    const Run *run = job->run;
    char *folder = text_printable(job->folder);
    if (!job->request->settings.quiet)
        fprintf(stderr, PROGRAM " " FABRICMAP_VERSION ": %zu map%s of %zu host%s, into %s\n", run->map_count,
                text_plural(run->map_count), run->host_count, text_plural(run->host_count), folder);
    free(folder);
}

static ExitCode conduct(Control *control, const Request *request, ClockInfo clock)
{
    Job job = {request, new_run(request, clock)};
    job.inquiry = judge_inquiry(job.run, &request->judge);
    Engine engine;
    job.code = engine_open(&engine, control, &request->settings, job.run, &job.error);
    if (job.code == EXIT_DONE)
        control_while(control, create_folder, &job);
    if (job.code == EXIT_DONE) {
        announce(&job);
        if (engine_measure(&engine, &job.inquiry, job.folder, &job.error))
            control_while(control, report, &job);
        else
            job.code = EXIT_COULD_NOT_RUN;
    }
    if (job.code == EXIT_COULD_NOT_RUN || job.code == EXIT_BAD_INPUT)
        error_print(PROGRAM, &job.error, job.code);
    engine_close(&engine);
    run_free(job.run);
    free(job.folder);
    return job.code;
}

static ExitCode lead(Control *control, const Request *request, const Error *refusal, ClockInfo clock)
{
    if (!refusal && control_size(control) > 1)
        return conduct(control, request, clock);
    if (control_size(control) == 1 && launch_hints().rank > 0)
        return EXIT_BAD_INPUT; /* under the wrong launcher every process is rank 0 */
    Error error;
    launch_explain_world_of_one(&error);
    return error_print(PROGRAM, refusal ? refusal : &error, EXIT_BAD_INPUT);
}

/* A rank whose command line is wrong joins all the same, so that rank 0 alone says so. */
static ExitCode take_part(const Request *request, const Error *refusal)
{
    double timeout = request->settings.timeout;
    ClockInfo clock = clock_calibrate();
    launch_start(timeout);
    Worker worker = {.refusal = refusal, .placement.rails = request->settings.rails};
    Control *control = worker.control = control_open(timeout, ISOLATION_SECONDS, worker_handle, &worker);
    ExitCode code;
    if (control_rank(control) == 0) {
        code = lead(control, request, refusal, clock);
        if (!control_finish(control, code))
            launch_abort(code, timeout);
    } else if (!control_serve(control, &code)) {
        fprintf(stderr, PROGRAM ": rank 0 fell silent. Its run folder holds what was measured.\n");
        launch_abort(EXIT_INCOMPLETE, timeout);
    }
    worker_free(&worker);
    control_close(control);
    launch_finish(code, timeout);
    return code;
}

int main(int argc, char **argv)
{
    Request request;
    Error refusal;
    bool parsed = request_parse(&request, argc, argv, &refusal);
    ExitCode code = EXIT_DONE;
    if (!parsed && launch_hints().rank < 0)
        code = error_print(PROGRAM, &refusal, EXIT_BAD_INPUT);
    else if (!request.arguments.help && !request.arguments.version)
        code = take_part(&request, parsed ? NULL : &refusal);
    else if (launch_hints().rank <= 0 && request.arguments.help)
        options_print_help(&request.command, stdout);
    else if (launch_hints().rank <= 0)
        puts(PROGRAM " " FABRICMAP_VERSION);
    arguments_free(&request.arguments);
    return (int)code;
}
