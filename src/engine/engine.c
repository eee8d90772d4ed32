#include "engine/engine.h"

#include "base/clock.h"
#include "engine/confirm.h"
#include "engine/pass.h"
#include "engine/teamwork.h"
#include "run/folder.h"

#include <stdlib.h>

static ExitCode make_plan(Engine *engine, const Settings *settings, Error *error)
{
    Roster *roster = &engine->roster;
    const Run *run = roster->run;
    Offers offers = {0};
    ExitCode code = offers_gather(roster, settings, &offers, error);
    if (code == EXIT_DONE && !((run->map_count || plan_maps(roster, settings, &offers, error)) &&
                               plan_seats(&engine->plan, roster, settings, &offers, error)))
        code = EXIT_BAD_INPUT;
    free(offers.items);
    if (code != EXIT_DONE || run->map_count || roster->lost_count)
        return code;
    error_set(error, "there is nothing to measure: no layer has two endpoints. %s",
              run->note_count ? run->notes[run->note_count - 1].text : "");
    return EXIT_COULD_NOT_RUN;
}

ExitCode engine_open(Engine *engine, Control *control, const Settings *settings, Run *run, Error *error)
{
    *engine = (Engine){
        .roster = {.control = control, .run = run},
        .meter = {&engine->roster, settings, &engine->plan, .open_layer = -1},
        .began = clock_now() - run->seconds,
    };
    ExitCode code = roster_open(&engine->roster, settings, error);
    return code == EXIT_DONE ? make_plan(engine, settings, error) : code;
}

static bool any_host_silent(const Run *run)
{
    for (size_t i = 0; i < run->host_count; i++)
        if (run->hosts[i].silent)
            return true;
    return false;
}

bool engine_measure(Engine *engine, const Inquiry *inquiry, const char *folder, Error *error)
{
    Run *run = engine->roster.run;
    if (!pass_measure(&engine->meter, folder, error))
        return false;
    teamwork_conduct(&engine->meter);
    confirm_suspects(&engine->meter, inquiry, engine->began);
    run->complete = !any_host_silent(run);
    run->seconds = clock_now() - engine->began;
    return folder_save_manifest(run, folder, error);
}

void engine_close(Engine *engine)
{
    plan_free(&engine->plan);
    roster_free(&engine->roster);
}
