#include "diagnose/layers/layers.h"

#include "base/alloc.h"
#include "base/each.h"
#include "diagnose/layers/everywhere.h"
#include "diagnose/layers/facts.h"
#include "diagnose/layers/gpu.h"
#include "diagnose/layers/inside.h"
#include "diagnose/layers/rates.h"

#include <stdlib.h>
#include <string.h>

/* The host and port of a finding against one endpoint or one host; else no host. */
typedef struct {
    const Host *host;
    const char *port;
} Place;

static Place place_of(const Run *run, const Finding *finding)
{
    Place place = {NULL, ""};
    if (finding_is_on_hosts(finding) && finding->parts.count == 1)
        place.host = part_host(run, finding->parts.items[0], &place.port);
    return place;
}

/* One that is absorbed has no parts, until `sweep` removes it. */
static void absorb(Finding *into, Finding *other)
{
    for (size_t i = 0; into && i < other->mark_count; i++)
        finding_mark(into, other->marks[i].map, other->marks[i].pair);
    if (into && into->problem == other->problem)
        into->confirmed |= other->confirmed;
    finding_free(other);
    *other = (Finding){0};
}

static void sweep(Findings *findings)
{
    size_t kept = 0;
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].parts.count)
            findings->items[kept++] = findings->items[i];
    findings->count = kept;
}

/* MPI's "n03" is the adapter that the verbs layer calls "n03/mlx5_1:1". */
static void join_unnamed_port(const Run *run, Findings *findings, Finding *unnamed)
{
    Place own = place_of(run, unnamed);
    for (size_t i = 0; unnamed->kind == KIND_ENDPOINT && own.host && !*own.port && i < findings->count; i++) {
        Finding *named = &findings->items[i];
        if (named->kind != KIND_ENDPOINT || named->problem != unnamed->problem)
            continue;
        Place other = place_of(run, named);
        if (other.host == own.host && *other.port && host_mpi_may_use(other.host, other.port)) {
            absorb(named, unnamed);
            return;
        }
    }
}

static bool is_dead_rail(const Finding *finding, const char *port)
{
    return port && finding->kind == KIND_RAIL && finding->problem == PROBLEM_DEAD &&
           strings_find(&finding->parts, port) >= 0;
}

/* The verbs layer, if it ran, has named the port already, or its whole rail. */
static void accuse_down_port(const Run *run, size_t host, Findings *findings)
{
    const char *port = down_gpu_port(run, host);
    if (!port)
        return;
    for (size_t i = 0; i < findings->count; i++)
        if (is_dead_rail(&findings->items[i], port))
            return;
    Finding finding = {KIND_ENDPOINT, .problem = PROBLEM_DEAD, .direction = DIRECTION_BOTH,
                       .confirmed = true};
    char *name = text_printable(port);
    strings_take(&finding.parts, endpoint_part(run, &(Endpoint){.host = host, .port = name}));
    free(name);
    finding.summary = xformat("%s is down", finding.parts.items[0]);
    finding.evidence = xstrdup("On other hosts that port serves a GPU, which here has to borrow another.");
    finding.action = xstrdup("Check its cable and the switch's port.");
    findings_add(findings, finding);
}

static bool explains(const Run *run, const Finding *finding, const GpuCase *gpu)
{
    if (finding->kind == KIND_RAIL)
        return gpu->finding.problem != PROBLEM_CORRUPT &&
               is_dead_rail(finding, down_gpu_port(run, gpu->host));
    Place place = place_of(run, finding);
    if (place.host != &run->hosts[gpu->host])
        return false;
    /* The GPUs of a dead or unusable adapter crowd onto the others, whose rails may not reach their partners.
     */
    bool carries_nothing = finding->problem == PROBLEM_DEAD ||
                           (finding->problem == PROBLEM_MISCONFIGURED && finding->ratio == 0);
    if (carries_nothing && gpu->finding.problem != PROBLEM_CORRUPT)
        return finding->kind == KIND_ENDPOINT;
    bool same_port = *place.port && strcmp(place.port, gpu->port) == 0;
    if (finding->kind != KIND_ENDPOINT || finding->problem != gpu->finding.problem)
        return same_port && finding->problem == PROBLEM_FLAPPING;
    /* MPI chooses its adapter by itself, whatever the GPU. */
    if (same_port || !*gpu->port ||
        (seen_only_in(run, &gpu->finding, "mpi-gpu") && host_mpi_may_use(place.host, place.port)))
        return true;
    return !*place.port && (active_port_count(run, gpu->host) <= 1 || !gpu_case_clears_adapter(run, gpu));
}

static void settle_gpu_cases(const Run *run, Findings *findings, GpuCases *cases)
{
    FOR_EACH (const GpuCase, gpu, cases->items, cases->count)
        accuse_down_port(run, gpu->host, findings);
    size_t from_host_memory = findings->count;
    FOR_EACH (GpuCase, gpu, cases->items, cases->count) {
        size_t cause = 0;
        while (cause < from_host_memory && !explains(run, &findings->items[cause], gpu))
            cause++;
        if (cause < from_host_memory)
            absorb(&findings->items[cause], &gpu->finding);
        else
            *APPEND(findings->items, findings->count) = gpu_case_conclude(run, gpu);
    }
    free(cases->items);
}

static void judge_endpoints(const Run *run, Findings *findings)
{
    GpuCases cases = {0};
    FOR_EACH (Finding, finding, findings->items, findings->count) {
        Place place = place_of(run, finding);
        if (finding->kind != KIND_ENDPOINT || !place.host || !finding->mark_count)
            continue;
        gpu_cases_take(run, place.host - run->hosts, finding, &cases);
        if (!finding->mark_count)
            absorb(NULL, finding);
    }
    sweep(findings);
    for (size_t i = 0; i < findings->count; i++)
        join_unnamed_port(run, findings, &findings->items[i]);
    sweep(findings);
    settle_gpu_cases(run, findings, &cases);
}

/* Whether the two marks have the same adapter at one end, or `wide` has any there. */
static bool covers_end(const Run *run, Mark wide, uint32_t wide_end, Mark narrow, uint32_t narrow_end)
{
    if (narrow_end == ANY_MEMBER && wide_end != ANY_MEMBER)
        return false;
    /* The first member stands for the rail. */
    const Endpoint *one = map_endpoint(run, &run->maps[wide.map], wide_end == ANY_MEMBER ? 0 : wide_end);
    const Endpoint *other =
        map_endpoint(run, &run->maps[narrow.map], wide_end == ANY_MEMBER ? 0 : narrow_end);
    const char *port = likely_port(run, one), *other_port = likely_port(run, other);
    return (wide_end == ANY_MEMBER || one->host == other->host) &&
           (!*port || !*other_port || strcmp(port, other_port) == 0);
}

/* Whether `wide` marks most of the same paths, in its own maps. */
static bool covers(const Run *run, const Finding *wide, const Finding *narrow)
{
    enum { MARKS_SAMPLED = 16 };
    long votes = 0;
    for (size_t i = 0; i < narrow->mark_count; i += narrow->mark_count / MARKS_SAMPLED + 1) {
        Mark own = narrow->marks[i];
        bool covered = false;
        for (size_t j = 0; !covered && j < wide->mark_count; j++)
            covered = wide->marks[j].map != own.map &&
                      covers_end(run, wide->marks[j], wide->marks[j].pair.from, own, own.pair.from) &&
                      covers_end(run, wide->marks[j], wide->marks[j].pair.to, own, own.pair.to);
        votes += covered ? 1 : -1;
    }
    return wide->problem == narrow->problem && votes >= 0;
}

static bool has_host_memory_maps(const Run *run)
{
    for (size_t i = 0; i < run->map_count; i++)
        if (!map_is_on_gpus(run, &run->maps[i]))
            return true;
    return false;
}

/* Paths, rails and switches that a GPU layer accuses, and that another layer may know by another name. */
static void judge_paths(const Run *run, Findings *findings)
{
    FOR_EACH (Finding, own, findings->items, findings->count) {
        if (finding_is_on_hosts(own) || !own->mark_count || seen_in_host_memory(run, own))
            continue;
        for (Finding *other = findings->items; own->parts.count && other < findings->items + findings->count;
             other++)
            if (other != own && covers(run, other, own))
                absorb(other, own);
        if (own->parts.count && has_host_memory_maps(run))
            amend_text(
                &own->evidence, " ",
                xstrdup("No layer showed this from host memory, so look at the GPU layers' settings and "
                        "the hosts' GPUDirect paths before the fabric."));
    }
    sweep(findings);
}

static bool involves(const Run *run, const Finding *finding, const Finding *hosts)
{
    const char *rest;
    for (size_t i = 0; i < finding->parts.count; i++) {
        const Host *host = part_host(run, finding->parts.items[i], &rest);
        if (finding->kind == KIND_RAIL || (host && strings_find(&hosts->parts, host->name) >= 0))
            return true;
    }
    return false;
}

/* A host on sockets is slow in NCCL, or where its peers are not, cannot talk to them at all. */
static void judge_fall_back(const Run *run, Findings *findings)
{
    Finding fall_back;
    if (!find_fall_back(run, &fall_back, findings))
        return;
    FOR_EACH (Finding, finding, findings->items, findings->count)
        if (seen_only_in(run, finding, "nccl") && finding->problem != PROBLEM_CORRUPT &&
            involves(run, finding, &fall_back))
            absorb(&fall_back, finding);
    sweep(findings);
    findings_add(findings, fall_back);
}

/* Several GPUs of a host may share one fault: each adds its evidence. */
static void join_same_parts(Findings *findings)
{
    enum { MOST_EVIDENCE = 1500 };
    FOR_EACH (Finding, first, findings->items, findings->count) {
        for (Finding *later = first + 1; first->parts.count && later < findings->items + findings->count;
             later++) {
            if (first->problem != later->problem || !findings_same_part(first, later))
                continue;
            if (strlen(first->evidence) < MOST_EVIDENCE)
                amend_text(&first->evidence, " ", xstrdup(later->evidence));
            first->direction |= later->direction;
            absorb(first, later);
        }
    }
    sweep(findings);
}

static void tell_layers(const Run *run, Finding *finding)
{
    if (finding->kind != KIND_ENDPOINT || !seen_in_host_memory(run, finding) ||
        seen_only_in(run, finding, run->maps[finding->marks->map].layer))
        return;
    char *layers = layers_seen_in(run, finding);
    amend_text(&finding->evidence, " ", xformat("The layers %s all show it.", layers));
    free(layers);
}

static bool is_gpu_map_slow(const Run *run, const Finding *finding)
{
    return finding->mark_count && !seen_in_host_memory(run, finding) &&
           (finding->problem == PROBLEM_SLOW || (finding->problem == PROBLEM_FLAPPING && finding->ratio > 0));
}

static void excuse_slow_gpus(const Run *run, Findings *findings)
{
    findings_add_note(
        findings, "gpu",
        "Several ranks took turns on one GPU. The GPU layers show that the data arrives, but their "
        "rates say nothing of the hardware.");
    for (size_t i = findings->count; i-- > 0;)
        if (is_gpu_map_slow(run, &findings->items[i]))
            findings_remove(findings, i);
}

void layers_compare(const Run *run, Findings *findings)
{
    bool shared = gpus_are_shared(run);
    if (shared)
        excuse_slow_gpus(run, findings);
    judge_endpoints(run, findings);
    judge_paths(run, findings);
    judge_fall_back(run, findings);
    find_slow_inside_hosts(run, findings);
    join_same_parts(findings);
    for (size_t i = 0; i < findings->count; i++)
        tell_layers(run, &findings->items[i]);
    if (!shared)
        find_slow_layers(run, findings);
    find_wrong_collectives(run, findings);
    note_odd_gpus(run, findings);
}
