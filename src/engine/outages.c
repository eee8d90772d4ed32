#include "engine/outages.h"

#include "base/alloc.h"

#include <stdlib.h>

/* Two rounds of the shift pattern. A single dead pair gives two at most. */
enum { FAILURES_TO_GIVE_UP = 4 };

Outages outages_new(const Run *run)
{
    Outages outages = {xcalloc(run->map_count, sizeof(Outage *)), run->map_count, 0};
    for (size_t i = 0; i < run->map_count; i++)
        outages.members[i] = xcalloc(map_side(&run->maps[i]), sizeof(Outage));
    return outages;
}

void outages_free(Outages *outages)
{
    for (size_t i = 0; i < outages->map_count; i++)
        free(outages->members[i]);
    free(outages->members);
}

static bool was_working(const Outages *outages, const Outage *member)
{
    return member->has_partner && member->last_success + 2 >= outages->rounds;
}

void outages_book_round(Outages *outages, const Record *flows, size_t count)
{
    outages->rounds++;
    for (const Record *flow = flows; flow < flows + count; flow++) {
        if (flow->cell.status != STATUS_OK && flow->cell.status != STATUS_CORRUPT)
            continue;
        outages->members[flow->map][flow->pair.from] = (Outage){0, outages->rounds, true, flow->pair.to};
        outages->members[flow->map][flow->pair.to] = (Outage){0, outages->rounds, true, flow->pair.from};
    }
    for (const Record *flow = flows; flow < flows + count; flow++) {
        if (flow->cell.status != STATUS_TIMEOUT && flow->cell.status != STATUS_ERROR)
            continue;
        Outage *from = &outages->members[flow->map][flow->pair.from],
               *to = &outages->members[flow->map][flow->pair.to];
        from->failures += was_working(outages, to);
        to->failures += was_working(outages, from);
    }
}

bool outages_given_up(const Outages *outages, size_t map, size_t member)
{
    return outages->members[map][member].failures >= FAILURES_TO_GIVE_UP;
}
