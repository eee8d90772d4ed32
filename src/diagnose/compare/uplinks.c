#include "diagnose/compare/uplinks.h"

#include "base/alloc.h"
#include "diagnose/compare/blind.h"
#include "diagnose/facts.h"

#include <stdlib.h>

/* So that the pairs at the median itself count, whatever their noise. */
#define AS_SLOW 1.1
/* Mending takes all of the blamed pairs out of the slow ones; this part of them must have gone. */
#define LEAST_GONE 0.5

typedef enum { LEFT_OUT, ELSEWHERE, ON_LEAF } Seat;

/* For each member of the earlier map. Endpoints that are slow by themselves now are left out. */
static Seat *find_seats(const Alignment *alignment, const MapPair *maps, const Finding *earlier,
                        const Findings *later)
{
    const Run *run = alignment->run[BEFORE];
    const Topology *topology = alignment->inquiry[BEFORE]->topology;
    uint32_t leaf = find_fabric_part(topology, earlier);
    Seat *seats = xcalloc(map_side(maps->map[BEFORE]), sizeof *seats);
    for (size_t member = 0; member < map_side(maps->map[BEFORE]); member++) {
        const Endpoint *endpoint = map_endpoint(run, maps->map[BEFORE], member);
        Match match = endpoint_match(run, endpoint, topology);
        if (match.kind != MATCH_NONE && maps->counterpart[BEFORE][member] != NO_MEMBER)
            seats[member] = link_to(topology, match.link).node == leaf ? ON_LEAF : ELSEWHERE;
    }
    for (size_t i = 0; i < later->count; i++) {
        const Finding *finding = &later->items[i];
        for (size_t at = 0;
             finding_is_on_hosts(finding) && finding->change != CHANGE_FIXED && at < finding->mark_count;
             at++) {
            Pair line = finding->marks[at].pair;
            if (finding->marks[at].map == maps->index[AFTER] &&
                (line.from == ANY_MEMBER) != (line.to == ANY_MEMBER) && pair_translate(maps, AFTER, &line))
                seats[line.from == ANY_MEMBER ? line.to : line.from] = LEFT_OUT;
        }
    }
    return seats;
}

static bool crosses_uplinks(const Seat *seats, Pair pair)
{
    return pair.from != ANY_MEMBER && pair.to != ANY_MEMBER && seats[pair.from] != LEFT_OUT &&
           seats[pair.to] != LEFT_OUT && seats[pair.from] != seats[pair.to];
}

bool leaf_lost_its_slow_pairs(const Alignment *alignment, const MapPair *maps, const Finding *earlier,
                              double slow_rate, const Findings *later)
{
    const Map *before = maps->map[BEFORE], *after = maps->map[AFTER];
    Seat *seats = find_seats(alignment, maps, earlier, later);
    double limit = AS_SLOW * slow_rate, blamed = 0, gone = 0;
    for (size_t at = 0; at < earlier->mark_count; at++) {
        Pair pair = earlier->marks[at].pair;
        blamed += earlier->marks[at].map == maps->index[BEFORE] && crosses_uplinks(seats, pair) &&
                  map_bandwidth(before, pair.from, pair.to) < limit;
    }
    for (uint32_t from = 0; from < map_side(before); from++) {
        for (uint32_t to = 0; to < map_side(before); to++) {
            Pair now = {from, to};
            if (!crosses_uplinks(seats, now) || !pair_translate(maps, BEFORE, &now))
                continue;
            double was = map_bandwidth(before, from, to), is = map_bandwidth(after, now.from, now.to);
            gone += isnan(was + is) ? 0 : (was < limit) - (is < limit);
        }
    }
    free(seats);
    return !blamed || gone >= LEAST_GONE * blamed;
}
