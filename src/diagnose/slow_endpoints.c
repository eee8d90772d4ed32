#include "diagnose/slow_endpoints.h"

#include "base/alloc.h"
#include "base/stats.h"
#include "base/units.h"

#include <stdlib.h>

#define SLOW_RATIO 0.85

/* Contention only lowers a value, so a host is judged by nearly the best that it carried. Its ranks share its
 * adapter, so their flows in one shift add up. */
static double *best_by_host(const Run *run, const Map *map, Direction direction)
{
    size_t side = map_side(map);
    double *best = xcalloc(run->host_count, sizeof *best), *shifts = xcalloc(side, sizeof *shifts);
    for (size_t host = 0; host < run->host_count; host++) {
        for (size_t shift = 0; shift < side; shift++)
            shifts[shift] = NAN;
        for (size_t member = 0; member < side; member++) {
            for (size_t shift = 1; map_endpoint(run, map, member)->host == host && shift < side; shift++) {
                size_t from = direction == DIRECTION_SEND ? member : (member + side - shift) % side;
                size_t to = (from + shift) % side;
                double rate = map_crosses_network(run, map, from, to) ? map_bandwidth(map, from, to) : NAN;
                shifts[shift] = isnan(shifts[shift]) ? rate : shifts[shift] + fmax(rate, 0);
            }
        }
        best[host] = stats_quantile(shifts, side, 0.9);
    }
    free(shifts);
    return best;
}

static void accuse(const Run *run, size_t index, size_t host, Direction direction, double rate, double usual,
                   Findings *findings)
{
    static const char *const verbs[] = {"", "sends", "receives", "sends and receives"};
    const Map *map = &run->maps[index];
    const char *name = run->hosts[host].name;
    Finding finding = {
        .kind = KIND_ENDPOINT,
        .problem = PROBLEM_SLOW,
        .direction = direction,
        .ratio = rate / usual,
        .summary = xformat("%s %s at %.0f%% of the usual rate", name, verbs[direction], 100 * rate / usual),
        .evidence = xformat("With its best partners it carried %s; the other hosts carry %s.",
                            format_rate(rate).text, format_rate(usual).text),
        .action = xformat(
            "Check the link's width and speed on %s; reseat or replace its cable, then its adapter.", name),
    };
    strings_add(&finding.parts, name);
    for (size_t member = 0; member < map_side(map); member++)
        if (map_endpoint(run, map, member)->host == host)
            finding_mark_member(&finding, index, member);
    findings_add(findings, finding);
}

void find_slow_endpoints(const Run *run, size_t map, Findings *findings)
{
    double *sent = best_by_host(run, &run->maps[map], DIRECTION_SEND);
    double *received = best_by_host(run, &run->maps[map], DIRECTION_RECEIVE);
    double *sorted = xmemdup(sent, run->host_count * sizeof *sent);
    double usual = stats_median(sorted, run->host_count);
    for (size_t host = 0; run->host_count > 2 && host < run->host_count; host++) {
        Direction direction = (sent[host] < SLOW_RATIO * usual ? DIRECTION_SEND : 0) |
                              (received[host] < SLOW_RATIO * usual ? DIRECTION_RECEIVE : 0);
        if (direction)
            accuse(run, map, host, direction, fmin(sent[host], received[host]), usual, findings);
    }
    free(sorted);
    free(sent);
    free(received);
}
