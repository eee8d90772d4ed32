#include "diagnose/layers/gpu.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/units.h"
#include "diagnose/layers/facts.h"
#include "diagnose/layers/rates.h"

#include <stdlib.h>
#include <string.h>

/* A layer clears a part only if it carried this much more: one that is itself slower could not have shown the
 * fault. */
#define CLEARING_RATIO 1.15

static GpuCase *case_for(const Run *run, const Endpoint *endpoint, const Finding *source, GpuCases *cases)
{
    FOR_EACH (GpuCase, gpu, cases->items, cases->count)
        if (gpu->host == endpoint->host && gpu->gpu == endpoint->gpu &&
            gpu->finding.problem == source->problem)
            return gpu;
    GpuCase *gpu = APPEND(cases->items, cases->count);
    *gpu = (GpuCase){endpoint->host, endpoint->gpu, likely_port(run, endpoint),
                     .finding = {.problem = source->problem, .ratio = source->ratio}, .rate = NAN};
    return gpu;
}

static void add_mark(const Run *run, const Finding *source, Mark mark, size_t member, GpuCases *cases)
{
    const Map *map = &run->maps[mark.map];
    const Endpoint *endpoint = map_endpoint(run, map, member);
    GpuCase *gpu = case_for(run, endpoint, source, cases);
    Direction direction = mark.pair.from == member ? DIRECTION_SEND : DIRECTION_RECEIVE;
    finding_mark(&gpu->finding, mark.map, mark.pair);
    gpu->finding.direction |= direction;
    gpu->finding.confirmed |= source->confirmed;
    gpu->port = *endpoint->port ? endpoint->port : gpu->port;
    gpu->worst = gpu->worst ? gpu->worst : map;
    if (source->problem != PROBLEM_SLOW)
        return;
    double rate = member_rate(run, map, member, direction), ratio = rate / map_usual_rate(run, map);
    if (isnan(gpu->rate) ? isfinite(ratio) : ratio < gpu->finding.ratio) {
        gpu->worst = map;
        gpu->rate = rate;
        /* Where all are slow, as --expect can show, the peers are no measure. */
        gpu->finding.ratio = ratio * CLEARING_RATIO < 1 ? ratio : source->ratio;
    }
}

void gpu_cases_take(const Run *run, size_t host, Finding *finding, GpuCases *cases)
{
    size_t kept = 0;
    for (size_t i = 0; i < finding->mark_count; i++) {
        Mark mark = finding->marks[i];
        const Map *map = &run->maps[mark.map];
        bool sends = mark.pair.from != ANY_MEMBER && map_endpoint(run, map, mark.pair.from)->host == host;
        uint32_t member = sends ? mark.pair.from : mark.pair.to;
        if (member != ANY_MEMBER && map_is_on_gpus(run, map))
            add_mark(run, finding, mark, member, cases);
        else
            finding->marks[kept++] = mark;
    }
    finding->mark_count = kept;
}

static bool uses_port(const Run *run, const Endpoint *endpoint, const char *port)
{
    if (*endpoint->port && *port)
        return strcmp(endpoint->port, port) == 0;
    const json_t *carriers = json_object_get(run->hosts[endpoint->host].facts, "mpi_traffic");
    return active_port_count(run, endpoint->host) <= 1 ||
           (json_object_size(carriers) == 1 && host_mpi_may_use(&run->hosts[endpoint->host], port));
}

/* The map in which the same GPU, or from host memory the same adapter, did best, if that was well. */
static const Map *find_witness(const Run *run, const GpuCase *gpu, bool on_gpus, double *rate)
{
    const Map *witness = NULL;
    *rate = isnan(gpu->rate) ? 0 : CLEARING_RATIO * gpu->rate;
    FOR_EACH (const Map, map, run->maps, run->map_count) {
        if (map_is_on_gpus(run, map) != on_gpus || !maps_are_comparable(map, gpu->worst) ||
            seen_in(run, &gpu->finding, map->layer))
            continue;
        for (size_t member = 0; member < map_side(map); member++) {
            const Endpoint *endpoint = map_endpoint(run, map, member);
            if (endpoint->host != gpu->host ||
                !(on_gpus ? endpoint->gpu == gpu->gpu : uses_port(run, endpoint, gpu->port)))
                continue;
            double own = member_rate(run, map, member, gpu->finding.direction);
            witness = own > *rate ? map : witness;
            *rate = fmax(*rate, own);
        }
    }
    return witness;
}

/* The layers are measured one after another, so a link that came and went, or died, may show in only one. */
static bool link_was_steady(const Run *run, const GpuCase *gpu)
{
    const json_t *port = port_facts(&run->hosts[gpu->host], gpu->port);
    const json_t *errors = json_object_get(json_object_get(port, "counters"), "errors");
    return gpu->finding.problem != PROBLEM_FLAPPING && !*fact_text(port, "final_state") &&
           !json_object_get(errors, "link_downed") && !json_object_get(errors, "link_error_recovery");
}

const Map *gpu_case_clears_adapter(const Run *run, const GpuCase *gpu)
{
    double rate;
    return link_was_steady(run, gpu) ? find_witness(run, gpu, false, &rate) : NULL;
}

static const char *symptom(Problem problem)
{
    return problem == PROBLEM_SLOW      ? "is slow"
           : problem == PROBLEM_DEAD    ? "carries no data"
           : problem == PROBLEM_CORRUPT ? "delivers wrong data"
                                        : "comes and goes";
}

static void tell_measurement(const Run *run, const GpuCase *gpu, Finding *finding)
{
    char *layers = layers_seen_in(run, finding);
    finding->evidence =
        xformat("In %s, GPU %d %s across the network.", layers, gpu->gpu, symptom(finding->problem));
    free(layers);
    if (!isnan(gpu->rate))
        amend_text(&finding->evidence, " ",
                   xformat("In %s it carried %s, %.0f%% of the usual rate.", gpu->worst->layer,
                           format_rate(gpu->rate).text, 100 * finding->ratio));
}

static void tell_witness(const Run *run, const GpuCase *gpu, bool on_gpus, Finding *finding)
{
    double rate;
    const Map *witness = find_witness(run, gpu, on_gpus, &rate);
    amend_text(&finding->evidence, " ",
               xformat(on_gpus ? "In %s the same GPU carried %s, so its hardware and its cable are sound."
                               : "From host memory, in %s, its adapter carried %s, so its cable is sound.",
                       witness->layer, format_rate(rate).text));
}

static void blame_software(const Run *run, const GpuCase *gpu, Finding *finding)
{
    bool in_nccl = map_is_nccl(gpu->worst);
    finding->summary = xformat("%s %s only in %s: its %s settings", run->hosts[gpu->host].name,
                               symptom(finding->problem), gpu->worst->layer, in_nccl ? "NCCL" : "software's");
    if (in_nccl && blame_nccl_settings(run, gpu->host, finding))
        return;
    finding->action = xstrdup(in_nccl ? "Run with NCCL_DEBUG=INFO, and compare the adapter and plugin that "
                                        "NCCL chose with a healthy host's."
                                      : "Compare this host's MPI, UCX and GPUDirect modules, and their "
                                        "settings, with a healthy host's.");
}

static bool tell_causes(const Run *run, const GpuCase *gpu, Finding *finding)
{
    bool found = blame_gpu_link(run, gpu->host, gpu->gpu, finding);
    found |= blame_gpudirect(run, gpu->host, gpu->gpu, finding);
    return blame_far_port(run, gpu->host, gpu->gpu, finding) || found;
}

static void blame_path(const Run *run, const GpuCase *gpu, Finding *finding)
{
    finding->summary = xformat("%s %s only from GPU memory: its GPUDirect path", run->hosts[gpu->host].name,
                               symptom(finding->problem));
    if (!tell_causes(run, gpu, finding))
        finding->action =
            xformat("Check the path from GPU %d to its adapter: PCIe links, ACS, the IOMMU and the "
                    "nvidia-peermem module. Leave the cable in.",
                    gpu->gpu);
}

static void leave_open(const Run *run, const GpuCase *gpu, Finding *finding)
{
    const char *host = run->hosts[gpu->host].name;
    finding->kind = KIND_ENDPOINT;
    free(finding->parts.items[0]);
    finding->parts.items[0] = endpoint_part(run, &(Endpoint){.host = gpu->host, .port = (char *)gpu->port});
    finding->summary =
        xformat("%s %s from GPU %d", finding->parts.items[0], symptom(finding->problem), gpu->gpu);
    strings_take(&finding->alternatives, xformat("%s/gpu%d", host, gpu->gpu));
    amend_text(&finding->evidence, " ",
               xstrdup("No measurement from host memory tells the cable from the path to the GPU."));
    tell_causes(run, gpu, finding);
    amend_text(
        &finding->action, " ",
        xstrdup("Measure this adapter from host memory (--layers verbs) before its cable is touched."));
}

/* With no other GPU layer to compare, only the facts can tell NCCL from the path beneath it. */
static bool nccl_is_set_oddly(const Run *run, const GpuCase *gpu)
{
    Finding scratch = {0};
    bool odd = seen_only_in(run, &gpu->finding, "nccl") && blame_nccl_settings(run, gpu->host, &scratch);
    finding_free(&scratch);
    return odd;
}

Finding gpu_case_conclude(const Run *run, const GpuCase *gpu)
{
    Finding finding = gpu->finding;
    finding.kind = KIND_HOST;
    strings_add(&finding.parts, run->hosts[gpu->host].name);
    tell_measurement(run, gpu, &finding);
    double rate;
    /* verbs-gpu adds no software, and the other layers may have gone round its adapter. */
    bool is_bare = seen_in(run, &finding, "verbs-gpu");
    if (!is_bare && link_was_steady(run, gpu) && find_witness(run, gpu, true, &rate)) {
        tell_witness(run, gpu, true, &finding);
        blame_software(run, gpu, &finding);
    } else if (gpu_case_clears_adapter(run, gpu)) {
        tell_witness(run, gpu, false, &finding);
        (nccl_is_set_oddly(run, gpu) ? blame_software : blame_path)(run, gpu, &finding);
    } else {
        leave_open(run, gpu, &finding);
    }
    return finding;
}
