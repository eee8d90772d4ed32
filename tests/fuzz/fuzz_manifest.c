/* run.json. What is read must survive a diagnosis, and be written again. */
#include "diagnose/diagnose.h"
#include "run/manifest.h"
#include "support.h"

#include "base/each.h"

static void exercise(Run *run)
{
    FOR_EACH (Map, map, run->maps, run->map_count) {
        REQUIRE(map_allocate(map, &(Error){""}));
        for (size_t from = 0; from < map_side(map); from++)
            for (size_t to = 0; to < map_side(map); to++)
                map_set_cell(map, from, to, (Cell){STATUS_OK, from ? 1e9F : 4e8F, 0, 1e-6F});
    }
    Findings findings = diagnose(&(Inquiry){run});
    findings_free(&findings);
    json_decref(manifest_from_run(run));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *manifest = json_loadb((const char *)data, size, 0, NULL);
    Run *run = run_new();
    if (manifest && manifest_to_run(manifest, run, &(Error){""}))
        exercise(run);
    run_free(run);
    json_decref(manifest);
    return 0;
}
