#include "diagnose/layers/everywhere.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/units.h"
#include "diagnose/census.h"
#include "diagnose/layers/facts.h"
#include "diagnose/layers/rates.h"

#include <stdlib.h>
#include <string.h>

/* Healthy layers differ, by half where MPI spreads over two adapters, but not by this much. */
#define FAR_SLOWER 0.4
/* In a smaller window the launch of a kernel counts for more than the path. */
enum { LEAST_WINDOW_BYTES = 8 << 20, LEAST_MESSAGE_BYTES = 1 << 16 };

enum { HOSTS_NAMED = 4 };

static bool uses_sockets(const Run *run, size_t host)
{
    return strcmp(fact_text(nccl_facts_of(run, host), "network"), "Socket") == 0;
}

static bool asked_for_sockets(const Run *run, size_t host)
{
    const json_t *settings = json_object_get(nccl_facts_of(run, host), "settings");
    return strtol(fact_text(settings, "NCCL_IB_DISABLE"), NULL, 0) != 0 ||
           strcasecmp(fact_text(settings, "NCCL_NET"), "Socket") == 0;
}

static Finding against_hosts(Problem problem, Strings hosts, const char *fault)
{
    char *names = strings_join(&hosts, HOSTS_NAMED);
    Finding finding = {KIND_HOST,        hosts, problem,
                       DIRECTION_BOTH,   NAN,   xformat("On %s, %s", names, fault),
                       .confirmed = true};
    free(names);
    return finding;
}

static bool any_host_avoids_sockets(const Run *run)
{
    for (size_t host = 0; host < run->host_count; host++)
        if (*fact_text(nccl_facts_of(run, host), "network") && !uses_sockets(run, host))
            return true;
    return false;
}

bool find_fall_back(const Run *run, Finding *finding, Findings *findings)
{
    Strings hosts = {0};
    Census others = {0};
    size_t first = 0;
    bool peers_do_better = any_host_avoids_sockets(run);
    for (size_t host = 0; host < run->host_count; host++) {
        if (!uses_sockets(run, host))
            continue;
        bool asked = asked_for_sockets(run, host);
        if (peers_do_better || (run->host_count > 1 && !asked && active_port_count(run, host))) {
            first = hosts.count ? first : host;
            strings_add(&hosts, run->hosts[host].name);
        } else {
            census_add(
                &others,
                xformat("NCCL uses sockets between hosts, %s",
                        asked ? "as NCCL_IB_DISABLE or NCCL_NET tells it to" : "as it found no RDMA network"),
                run->hosts[host].name);
        }
    }
    census_note(&others, "nccl", false, findings);
    if (!hosts.count)
        return false;
    *finding = against_hosts(PROBLEM_MISCONFIGURED, hosts, "NCCL fell back to sockets");
    finding->evidence =
        xformat("NCCL's log says 'Using network Socket', although %s.",
                peers_do_better ? "other hosts use a faster network" : "there are active RDMA ports");
    if (!blame_nccl_settings(run, first, finding))
        finding->action =
            xstrdup("Check that the job sees libibverbs and /dev/infiniband, or the network's NCCL "
                    "plugin, and that NCCL_IB_HCA matches. NCCL_DEBUG=INFO gives the reason.");
    return true;
}

typedef struct {
    const char *layer;
    double rate;
} LayerRate;

typedef struct {
    LayerRate host_memory, gpu_memory, nccl; /* the fastest of each kind; `gpu_memory` is without NCCL */
} LayerRates;

static LayerRates rates_like(const Run *run, const Map *model)
{
    LayerRates rates = {{0}};
    FOR_EACH (const Map, map, run->maps, run->map_count) {
        LayerRate *kind = map_is_nccl(map)           ? &rates.nccl
                          : map_is_on_gpus(run, map) ? &rates.gpu_memory
                                                     : &rates.host_memory;
        double rate = maps_are_comparable(map, model) ? map_usual_rate(run, map) : NAN;
        if (rate > kind->rate)
            *kind = (LayerRate){map->layer, rate};
    }
    return rates;
}

static bool shuns_rdma(const Run *run, size_t host, Finding *scratch)
{
    if (!uses_sockets(run, host) || !active_port_count(run, host))
        return false;
    scratch->evidence = xstrdup("NCCL_IB_DISABLE or NCCL_NET keeps NCCL on sockets.");
    scratch->action = xstrdup("Remove that setting from the environment and from /etc/nccl.conf.");
    return true;
}

static bool has_gpudirect_fault(const Run *run, size_t host, Finding *scratch)
{
    const char *number;
    json_t *gpu;
    json_object_foreach (json_object_get(run->hosts[host].facts, "gpus"), number, gpu)
        if (active_port_count(run, host) &&
            blame_gpudirect(run, host, (int)strtol(number, NULL, 10), scratch))
            return true;
    return false;
}

typedef struct {
    const char *fault, *note_kind, *advice;
    bool (*shows_cause)(const Run *run, size_t host, Finding *scratch);
} Slowness;

/* It is a finding where the hosts' facts show a cause, and else a note: it may be how they were built. */
static void report_slowness(const Run *run, const Slowness *kind, LayerRate slow, LayerRate fast,
                            Findings *findings)
{
    char *measured = xformat("The typical host carries %s in %s, and %s in %s.", format_rate(slow.rate).text,
                             slow.layer, format_rate(fast.rate).text, fast.layer);
    Strings hosts = {0};
    Finding first = {0};
    for (size_t host = 0; host < run->host_count; host++) {
        Finding scratch = {0};
        if (kind->shows_cause(run, host, hosts.count ? &scratch : &first))
            strings_add(&hosts, run->hosts[host].name);
        finding_free(&scratch);
    }
    if (hosts.count && 2 * hosts.count >= run->host_count) {
        Finding finding = against_hosts(PROBLEM_MISCONFIGURED, hosts, kind->fault);
        finding.ratio = slow.rate / fast.rate;
        finding.evidence = xformat("%s On %s: %s", measured, hosts.items[0], first.evidence);
        finding.action = xstrdup(first.action);
        findings_add(findings, finding);
    } else {
        findings_add_note(findings, kind->note_kind, "%s %s", measured, kind->advice);
        strings_free(&hosts);
    }
    finding_free(&first);
    free(measured);
}

/* With a rank for each, they divide its rate among them. */
static double gpus_on_a_port(const Run *run)
{
    double most = 1;
    for (size_t host = 0; host < run->host_count; host++)
        most = fmax(most, (double)json_object_size(json_object_get(run->hosts[host].facts, "gpus")) /
                              fmax(1, (double)active_port_count(run, host)));
    return most;
}

void find_slow_layers(const Run *run, Findings *findings)
{
    static const Slowness in_nccl = {"NCCL is slow by its settings", "nccl",
                                     "Check NCCL's settings, which run.json lists for each host.",
                                     shuns_rdma};
    static const Slowness from_gpus = {"GPU memory is slow to reach: the GPUDirect path", "gpu",
                                       "Check GPUDirect: ACS, the IOMMU and the nvidia-peermem module.",
                                       has_gpudirect_fault};
    const Map *largest = NULL;
    FOR_EACH (const Map, map, run->maps, run->map_count)
        if (map_is_on_gpus(run, map) &&
            (!largest || map->size * map->window > largest->size * largest->window))
            largest = map;
    if (!largest || largest->size * largest->window < LEAST_WINDOW_BYTES ||
        largest->size < LEAST_MESSAGE_BYTES)
        return;
    LayerRates rates = rates_like(run, largest);
    LayerRate best = rates.nccl.rate > rates.gpu_memory.rate ? rates.nccl : rates.gpu_memory;
    LayerRate beneath = rates.gpu_memory.layer ? rates.gpu_memory : rates.host_memory;
    bool nccl_lags = rates.nccl.layer && rates.nccl.rate < FAR_SLOWER * beneath.rate;
    if (nccl_lags && (rates.gpu_memory.layer || uses_sockets(run, 0)))
        report_slowness(run, &in_nccl, rates.nccl, beneath, findings);
    else if (best.layer && best.rate * gpus_on_a_port(run) < FAR_SLOWER * rates.host_memory.rate)
        report_slowness(run, &from_gpus, best, rates.host_memory, findings);
}

void find_wrong_collectives(const Run *run, Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].problem == PROBLEM_CORRUPT)
            return;
    size_t row, at;
    json_t *result, *name;
    json_array_foreach (json_object_get(run->extras, "collectives"), row, result) {
        Strings hosts = {0};
        json_array_foreach (json_object_get(result, "wrong_on"), at, name)
            for (size_t host = 0; host < run->host_count; host++)
                if (json_is_string(name) && strcmp(json_string_value(name), run->hosts[host].name) == 0)
                    strings_add(&hosts, run->hosts[host].name);
        if (!hosts.count)
            continue;
        Finding finding = against_hosts(PROBLEM_CORRUPT, hosts, "an NCCL collective gave wrong values");
        finding.confirmed = false;
        amend_text(
            &finding.evidence, "",
            xformat("%s gave %.0f wrong values, though no pair did. A ring passes them on, so they may have "
                    "arisen on another host.",
                    fact_text(result, "operation"), fact_number(result, "wrong")));
        finding.action =
            xstrdup("Run again with --verify all, and on halves of the hosts with --exclude; look for "
                    "ECC and Xid errors in their kernel logs.");
        findings_add(findings, finding);
        return;
    }
}
