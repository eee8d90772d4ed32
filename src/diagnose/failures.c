#include "diagnose/failures.h"

#include "base/alloc.h"

#include <stdlib.h>

static void accuse_pair(const Run *run, size_t index, Pair pair, bool corrupt, Findings *findings)
{
    const Map *map = &run->maps[index];
    const char *from = map_endpoint(run, map, pair.from)->name, *to = map_endpoint(run, map, pair.to)->name;
    Finding finding = {
        .kind = KIND_PAIR,
        .problem = corrupt ? PROBLEM_CORRUPT : PROBLEM_DEAD,
        .direction = DIRECTION_BOTH,
        .ratio = corrupt ? NAN : 0,
        .summary = xformat(
            corrupt ? "Data between %s and %s arrives wrong" : "%s and %s cannot reach each other", from, to),
        .evidence = xformat("The %s layer's result from %s to %s was '%s'.", map->layer, from, to,
                            status_names[map_status(map, pair.from, pair.to)]),
        .action = xstrdup("Check the route between the two, and the error counters along it."),
    };
    strings_add(&finding.parts, from);
    strings_add(&finding.parts, to);
    finding_mark(&finding, index, pair);
    findings_add(findings, finding);
}

void find_failures(const Run *run, Findings *findings)
{
    for (size_t index = 0; index < run->map_count; index++) {
        const Map *map = &run->maps[index];
        for (uint32_t from = 0; from < map_side(map); from++)
            for (uint32_t to = 0; to < map_side(map); to++)
                if (map_status(map, from, to) > STATUS_OK)
                    accuse_pair(run, index, (Pair){from, to}, map_status(map, from, to) == STATUS_CORRUPT,
                                findings);
    }
}
