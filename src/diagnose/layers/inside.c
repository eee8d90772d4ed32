/* A sound host's paths may differ, as where NVLink joins only some GPUs. So a path is compared with the same
 * path in other hosts; where those are too few, a GPU's best path is compared with its neighbours' worst. */
#include "diagnose/layers/inside.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/stats.h"
#include "base/units.h"
#include "diagnose/layers/facts.h"
#include "diagnose/layers/rates.h"

#include <stdlib.h>
#include <string.h>

#define SLOW_RATIO 0.7
/* A shorter window measures the launch of kernels. */
#define LEAST_WINDOW_BYTES (1 << 20)

enum { FEWEST_PEERS = 2, MOST_PEERS = 32, FEWEST_GPUS_ALONE = 4, MOST_GPUS = 64 };

typedef struct {
    const Run *run;
    size_t index;
    const Map *map, *peers[MOST_PEERS];
    size_t peer_count;
} Inside;

static const char *model_of(const Run *run, const Map *map)
{
    const Endpoint *first = map_endpoint(run, map, 0);
    return fact_text(gpu_facts(run, first->host, first->gpu), "model");
}

static bool is_peer(const Run *run, const Map *map, const Map *other)
{
    bool alike = map_side(other) == map_side(map) && maps_are_comparable(map, other) &&
                 strcmp(map->layer, other->layer) == 0 && map_is_inside_host(run, other);
    for (size_t member = 0; alike && member < map_side(map); member++)
        alike = map_endpoint(run, map, member)->gpu == map_endpoint(run, other, member)->gpu;
    return alike && strcmp(model_of(run, map), model_of(run, other)) == 0;
}

/* The best in the map and in any later measurement of the pair. */
static double carried(const Inside *inside, uint32_t from, uint32_t to, bool *measured_again)
{
    const Run *run = inside->run;
    double best = map_bandwidth(inside->map, from, to);
    *measured_again = false;
    FOR_EACH (const Observation, seen, run->observations, run->observation_count) {
        if (seen->map == inside->index && seen->pair.from == from && seen->pair.to == to &&
            seen->occasion == OBSERVED_ALONE) {
            best = seen->status == STATUS_OK ? fmax(best, seen->bandwidth) : best;
            *measured_again = true;
        }
    }
    return best;
}

static double same_path_elsewhere(const Inside *inside, uint32_t from, uint32_t to)
{
    double rates[MOST_PEERS];
    for (size_t i = 0; i < inside->peer_count; i++)
        rates[i] = map_bandwidth(inside->peers[i], from, to);
    /* The lower of two, so that it takes both to accuse. */
    return stats_quantile(rates, inside->peer_count, inside->peer_count > FEWEST_PEERS ? 0.5 : 0);
}

/* The slowest path between the other GPUs, if all of this one's in the direction are far below it; or NaN. */
static double neighbours_worst(const Map *map, size_t member, Direction direction)
{
    double best = NAN, worst = NAN;
    for (size_t from = 0; from < map_side(map); from++) {
        for (size_t to = 0; to < map_side(map); to++) {
            if (from != member && to != member)
                worst = fmin(worst, map_bandwidth(map, from, to));
            else if ((direction == DIRECTION_SEND ? from : to) == member)
                best = fmax(best, map_bandwidth(map, from, to));
        }
    }
    return map_side(map) >= FEWEST_GPUS_ALONE && best < SLOW_RATIO * worst ? worst : NAN;
}

static double usual_rate(const Inside *inside, uint32_t from, uint32_t to)
{
    if (inside->peer_count >= FEWEST_PEERS)
        return same_path_elsewhere(inside, from, to);
    return fmax(neighbours_worst(inside->map, from, DIRECTION_SEND),
                neighbours_worst(inside->map, to, DIRECTION_RECEIVE));
}

/* The GPU that is an end of every slow path, if there is just one. */
static int common_gpu(const Inside *inside, const Finding *finding)
{
    Pair first = finding->marks->pair;
    bool from = true, to = true;
    FOR_EACH (const Mark, mark, finding->marks, finding->mark_count) {
        from &= mark->pair.from == first.from || mark->pair.to == first.from;
        to &= mark->pair.from == first.to || mark->pair.to == first.to;
    }
    return from == to ? NO_GPU : map_endpoint(inside->run, inside->map, from ? first.from : first.to)->gpu;
}

static void accuse(const Inside *inside, Finding finding, Pair worst, double rate, Findings *findings)
{
    const Run *run = inside->run;
    const Endpoint *from = map_endpoint(run, inside->map, worst.from),
                   *to = map_endpoint(run, inside->map, worst.to);
    const char *host = run->hosts[from->host].name;
    int gpu = common_gpu(inside, &finding);
    strings_add(&finding.parts, host);
    finding.summary = gpu == NO_GPU ? xformat("Inside %s, paths between GPUs are slow", host)
                                    : xformat("Inside %s, the paths of GPU %d are slow", host, gpu);
    finding.evidence = xformat(
        "In %s, %zu of its paths fell behind. From GPU %d to GPU %d it carried %s; %s %s. No cable is "
        "involved.",
        inside->map->layer, finding.mark_count, from->gpu, to->gpu, format_rate(rate).text,
        inside->peer_count >= FEWEST_PEERS ? "in other hosts that path carries" : "its other GPUs reach",
        format_rate(rate / finding.ratio).text);
    if (gpu == NO_GPU || !blame_gpu_link(run, from->host, gpu, &finding))
        finding.action =
            xstrdup("Check its NVLinks (nvidia-smi nvlink --status), its fabric manager and its GPUs' "
                    "PCIe links, and look for other work on its GPUs.");
    findings_add(findings, finding);
}

static void judge(const Inside *inside, Findings *findings)
{
    Finding finding = {KIND_HOST, .problem = PROBLEM_SLOW, .direction = DIRECTION_BOTH, .ratio = 1};
    Pair worst = {0};
    double worst_rate = NAN;
    for (uint32_t from = 0; from < map_side(inside->map); from++) {
        for (uint32_t to = 0; to < map_side(inside->map); to++) {
            double usual = usual_rate(inside, from, to);
            if (!(map_bandwidth(inside->map, from, to) < SLOW_RATIO * usual))
                continue;
            bool measured_again;
            double rate = carried(inside, from, to, &measured_again);
            if (rate >= SLOW_RATIO * usual)
                continue;
            if (!measured_again)
                findings_add_probe(findings, (Probe){inside->index, {from, to}});
            finding.confirmed |= measured_again;
            finding_mark(&finding, inside->index, (Pair){from, to});
            if (rate / usual < finding.ratio) {
                finding.ratio = rate / usual;
                worst = (Pair){from, to};
                worst_rate = rate;
            }
        }
    }
    if (finding.mark_count)
        accuse(inside, finding, worst, worst_rate, findings);
}

void find_slow_inside_hosts(const Run *run, Findings *findings)
{
    for (size_t index = 0; index < run->map_count; index++) {
        Inside inside = {run, index, &run->maps[index]};
        if (!map_is_inside_host(run, inside.map) || map_side(inside.map) > MOST_GPUS ||
            inside.map->size * inside.map->window < LEAST_WINDOW_BYTES)
            continue;
        for (size_t step = 1; step < run->map_count && inside.peer_count < MOST_PEERS; step++)
            if (is_peer(run, inside.map, &run->maps[(index + step) % run->map_count]))
                inside.peers[inside.peer_count++] = &run->maps[(index + step) % run->map_count];
        judge(&inside, findings);
    }
}
