#include "diagnose/layers/facts.h"

#include "base/alloc.h"
#include "base/stats.h"
#include "base/units.h"
#include "diagnose/census.h"

#include <stdlib.h>
#include <string.h>

#define SLOW_COPY_RATIO 0.7

/* Enough to say what is usual, however many hosts there are. */
enum { HOSTS_SAMPLED = 32 };

static const char *const copy_keys[] = {"host_to_device", "device_to_host"};

const json_t *nccl_facts_of(const Run *run, size_t host)
{
    return json_object_get(run->hosts[host].facts, "nccl");
}

bool gpus_are_shared(const Run *run)
{
    bool shared = false;
    for (size_t i = 0; !shared && i < run->map_count; i++) {
        json_t *seen = json_object();
        for (size_t member = 0; !shared && member < map_side(&run->maps[i]); member++) {
            const Endpoint *endpoint = map_endpoint(run, &run->maps[i], member);
            const char *uuid = fact_text(gpu_facts(run, endpoint->host, endpoint->gpu), "uuid");
            shared = *uuid && json_object_get(seen, uuid);
            json_object_set_new(seen, uuid, json_true());
        }
        json_decref(seen);
    }
    return shared;
}

size_t active_port_count(const Run *run, size_t host)
{
    size_t count = 0;
    const char *name;
    json_t *port;
    json_object_foreach (json_object_get(run->hosts[host].facts, "ports"), name, port)
        count += strcmp(fact_text(port, "state"), "active") == 0;
    return count;
}

static size_t sample_step(const Run *run)
{
    return run->host_count / HOSTS_SAMPLED + 1;
}

static bool add_cause(Finding *finding, char *evidence, char *action)
{
    amend_text(&finding->evidence, " ", evidence);
    amend_text(&finding->action, " ", action);
    return true;
}

/* Among the GPUs of the same model and number. */
static double usual_copy_rate(const Run *run, const json_t *own, int gpu, const char *key)
{
    double rates[HOSTS_SAMPLED];
    size_t count = 0;
    for (size_t host = 0; host < run->host_count; host += sample_step(run)) {
        const json_t *other = gpu_facts(run, host, gpu);
        if (other != own && strcmp(fact_text(other, "model"), fact_text(own, "model")) == 0)
            rates[count++] = fact_number(other, key);
    }
    return stats_median(rates, count);
}

static bool blame_slow_copies(const Run *run, const json_t *facts, int gpu, Finding *finding)
{
    for (size_t i = 0; i < COUNT_OF(copy_keys); i++) {
        double own = fact_number(facts, copy_keys[i]), usual = usual_copy_rate(run, facts, gpu, copy_keys[i]);
        if (own < SLOW_COPY_RATIO * usual)
            return add_cause(finding,
                             xformat("GPU %d copies %s the host at %s; its peers reach %s.", gpu,
                                     i ? "to" : "from", format_rate(own).text, format_rate(usual).text),
                             xformat("Check the PCIe links above GPU %d (lspci -vv -PP -s %s).", gpu,
                                     fact_text(json_object_get(facts, "pcie"), "address")));
    }
    return false;
}

bool blame_gpu_link(const Run *run, size_t host, int gpu, Finding *finding)
{
    const json_t *facts = gpu_facts(run, host, gpu), *pcie = json_object_get(facts, "pcie");
    bool low = pcie_trained_low(pcie, "width") || pcie_trained_low(pcie, "speed");
    if (low)
        add_cause(finding,
                  xformat("The PCIe link of GPU %d runs x%.0f at %g GT/s; it can do x%.0f at %g GT/s.", gpu,
                          fact_number(pcie, "width"), fact_number(pcie, "speed"),
                          fact_number(pcie, "max_width"), fact_number(pcie, "max_speed")),
                  xformat("Reseat GPU %d and its riser.", gpu));
    return blame_slow_copies(run, facts, gpu, finding) || low;
}

static bool has_acs(const json_t *device)
{
    return json_is_true(json_object_get(json_object_get(device, "pcie"), "acs"));
}

/* Further away NCCL goes through host memory by choice. */
static bool is_near(const char *distance)
{
    return strcmp(distance, "PIX") == 0 || strcmp(distance, "PXB") == 0;
}

bool blame_gpudirect(const Run *run, size_t host, int gpu, Finding *finding)
{
    const json_t *own = run->hosts[host].facts, *facts = gpu_facts(run, host, gpu);
    const char *port = fact_text(facts, "nearest_port"), *distance = fact_text(facts, "port_distance");
    bool found = false;
    if (has_acs(facts) || has_acs(port_facts(&run->hosts[host], port)))
        found = add_cause(
            finding,
            xformat("ACS is on above GPU %d or its adapter, so their traffic detours by the processor.", gpu),
            xstrdup("Switch ACS off on the PCIe switches, in the BIOS or with setpci."));
    if (strcmp(fact_text(own, "gpudirect"), "none") == 0)
        found = add_cause(finding, xstrdup("The host has neither nvidia-peermem nor dma-buf."),
                          xstrdup("Load nvidia-peermem, or install NVIDIA's open kernel modules."));
    else if (is_near(distance) && json_is_false(json_object_get(nccl_facts_of(run, host), "gpudirect")))
        found = add_cause(finding, xstrdup("NCCL received through host memory, not by GPUDirect RDMA."),
                          xstrdup("Check that nvidia-peermem is loaded, and NCCL_NET_GDR_LEVEL."));
    return found;
}

bool blame_far_port(const Run *run, size_t host, int gpu, Finding *finding)
{
    const json_t *facts = gpu_facts(run, host, gpu);
    const char *distance = fact_text(facts, "port_distance");
    const char *usual = fact_text(gpu_facts(run, (host + 1) % run->host_count, gpu), "port_distance");
    return is_near(usual) && *distance && !is_near(distance) &&
           add_cause(
               finding,
               xformat("The active adapter nearest to GPU %d is %s, which is not on its PCIe switch (%s).",
                       gpu, fact_text(facts, "nearest_port"), distance),
               xstrdup("Look for a nearer adapter that is down or missing (nvidia-smi topo -m)."));
}

static const char *slot_of(const json_t *port)
{
    return fact_text(json_object_get(port, "pcie"), "address");
}

/* Whether the port of that name and slot serves a GPU on most of the other hosts. */
static bool usually_serves_gpu(const Run *run, size_t host, const char *name)
{
    long lead = 0;
    const char *slot = slot_of(port_facts(&run->hosts[host], name)), *number;
    for (size_t peer = 0; peer < run->host_count; peer += sample_step(run)) {
        json_t *gpus = json_object_get(run->hosts[peer].facts, "gpus"), *gpu;
        bool serves = false;
        json_object_foreach (gpus, number, gpu)
            serves |= strcmp(fact_text(gpu, "nearest_port"), name) == 0;
        if (gpus && peer != host)
            lead += serves && strcmp(slot, slot_of(port_facts(&run->hosts[peer], name))) == 0 ? 1 : -1;
    }
    return lead > 0;
}

const char *down_gpu_port(const Run *run, size_t host)
{
    const char *name;
    json_t *port;
    json_object_foreach (json_object_get(run->hosts[host].facts, "ports"), name, port) {
        const char *state = fact_text(port, "state");
        if (*state && strcmp(state, "active") != 0 && usually_serves_gpu(run, host, name))
            return name;
    }
    return NULL;
}

static const char *setting_of(const Run *run, size_t host, const char *name)
{
    return fact_text(json_object_get(nccl_facts_of(run, host), "settings"), name);
}

/* What most of the other hosts have for it, "" for nothing; or NULL if they do not agree. */
static const char *usual_setting(const Run *run, size_t own, const char *name)
{
    for (size_t candidate = 0; candidate < run->host_count; candidate += sample_step(run)) {
        long lead = 0;
        const char *value = setting_of(run, candidate, name);
        for (size_t host = 0; host < run->host_count; host += sample_step(run))
            if (host != own && nccl_facts_of(run, host))
                lead += strcmp(setting_of(run, host, name), value) == 0 ? 1 : -1;
        if (lead > 0)
            return value;
    }
    return NULL;
}

static void list_odd_settings(const Run *run, size_t host, size_t source, Strings *odd)
{
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(nccl_facts_of(run, source), "settings"), name, value) {
        const char *own = setting_of(run, host, name), *usual = usual_setting(run, host, name);
        if (!usual || strcmp(own, usual) == 0)
            continue;
        char *text = xformat("%s is %s (elsewhere %s)", name, *own ? own : "unset", *usual ? usual : "unset");
        if (strings_find(odd, text) < 0)
            strings_add(odd, text);
        free(text);
    }
}

bool blame_nccl_settings(const Run *run, size_t host, Finding *finding)
{
    Strings odd = {0};
    if (nccl_facts_of(run, host)) {
        list_odd_settings(run, host, host, &odd);
        list_odd_settings(run, host, (host + 1) % run->host_count, &odd); /* for those that it lacks */
    }
    char *list = strings_join(&odd, 6);
    bool found =
        odd.count && add_cause(finding, xformat("Its NCCL settings differ: %s.", list),
                               xstrdup("Give it the other hosts' NCCL settings, in the environment and "
                                       "in /etc/nccl.conf."));
    free(list);
    strings_free(&odd);
    return found;
}

static void note_gpu_links(const Run *run, size_t host, Census *links)
{
    const char *number;
    json_t *gpu;
    json_object_foreach (json_object_get(run->hosts[host].facts, "gpus"), number, gpu) {
        Finding scratch = {0};
        if (blame_gpu_link(run, host, (int)strtol(number, NULL, 10), &scratch))
            census_add(links,
                       xstrdup("the PCIe link is below its best, or copies are slower than on its peers"),
                       (scratch.summary = xformat("%s/gpu%.8s", run->hosts[host].name, number)));
        finding_free(&scratch);
    }
}

void note_odd_gpus(const Run *run, Findings *findings)
{
    Census counts = {0}, versions = {0}, links = {0};
    for (size_t host = 0; host < run->host_count; host++) {
        const char *name = run->hosts[host].name, *version = fact_text(nccl_facts_of(run, host), "version");
        size_t gpus = json_object_size(json_object_get(run->hosts[host].facts, "gpus"));
        census_add(&counts, gpus ? xformat("the job found %zu GPU%s", gpus, text_plural(gpus)) : NULL, name);
        census_add(&versions, *version ? xformat("NCCL is version %s", version) : NULL, name);
        note_gpu_links(run, host, &links);
    }
    census_note(&counts, "gpu", true, findings);
    census_note(&links, "gpu", false, findings);
    census_note(&versions, "nccl", true, findings);
}
