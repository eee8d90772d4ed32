#include "diagnose/evidence/notes.h"

#include "base/alloc.h"
#include "base/each.h"
#include "base/units.h"
#include "diagnose/census.h"
#include "diagnose/evidence/causes.h"

#include <stdlib.h>
#include <string.h>

enum { SMALL_SHM = 64 << 20 };

/* Each of the following gives a clause that holds for the host or the port, or NULL. */

static char *carriers(const Evidence *evidence, size_t host)
{
    Strings names = {0};
    const char *name;
    json_t *carrier;
    json_object_foreach (json_object_get(evidence->run->hosts[host].facts, "mpi_traffic"), name, carrier) {
        const PortFacts *port = evidence_port(evidence, host, name);
        bool over_ip = port && strcmp(port->name, name) != 0;
        strings_take(&names, over_ip ? xformat("%s (IP over %s)", name, port->name) : xstrdup(name));
    }
    char *list = strings_join(&names, 16);
    char *fact = names.count ? xformat("the MPI layer's traffic went over %s", list) : NULL;
    strings_free(&names);
    free(list);
    return fact;
}

static char *wrong_network(const Evidence *evidence, size_t index)
{
    const Host *host = &evidence->run->hosts[index];
    const json_t *traffic = json_object_get(host->facts, "mpi_traffic");
    const char *management = host_management_carrier(host);
    if (management)
        return xformat(
            "MPI used %s, which looks like the management network: the MPI layer's figures are not "
            "the fabric's. Choose the network with --rails or MPI's own settings",
            management);
    if (json_is_object(traffic) && !json_object_size(traffic))
        return xstrdup(
            "no port or interface counted the MPI layer's traffic: either it never left the machine, "
            "or it took an adapter whose counters cannot be read");
    return NULL;
}

static char *slow_memory(const Evidence *evidence, size_t host)
{
    if (!host_memory_is_slow(evidence, host))
        return NULL;
    return xformat("the memory ran the triad well below the usual %s; other work on a host does that too",
                   format_rate(evidence->usual_triad).text);
}

static char *locked_memory(const Evidence *evidence, size_t host)
{
    const json_t *limit = json_object_get(evidence->run->hosts[host].facts, "locked_memory");
    if (!limit || evidence->first[host] == evidence->first[host + 1])
        return NULL;
    return json_is_integer(limit) ? xformat("locked memory is limited to %s",
                                            format_size((uint64_t)json_integer_value(limit)).text)
                                  : xstrdup("locked memory is unlimited");
}

static char *iommu(const Evidence *evidence, size_t host)
{
    const char *mode = fact_text(evidence->run->hosts[host].facts, "iommu");
    return *mode ? xformat("the IOMMU's mode is '%s'", mode) : NULL;
}

static char *gpudirect(const Evidence *evidence, size_t host)
{
    const char *support = fact_text(evidence->run->hosts[host].facts, "gpudirect");
    return *support ? xformat("the support for GPUDirect RDMA is '%s'", support) : NULL;
}

static char *small_shm(const Evidence *evidence, size_t host)
{
    const json_t *facts = evidence->run->hosts[host].facts;
    double bytes = fact_number(facts, "shm_bytes");
    if (!(bytes > 0 && bytes <= SMALL_SHM) || !*fact_text(facts, "gpudirect"))
        return NULL;
    return xformat("/dev/shm holds only %s, which is little for NCCL", format_size((uint64_t)bytes).text);
}

static char *slow_link(const Evidence *evidence, const PortFacts *port)
{
    (void)evidence;
    if (port->told || !port_link_is_slow(port))
        return NULL;
    return xformat("the link carries %s, where most of the rail's carry %s",
                   format_rate(port->own[LINK_RATE]).text, format_rate(port->usual[LINK_RATE]).text);
}

static char *slow_pcie(const Evidence *evidence, const PortFacts *port)
{
    (void)evidence;
    const json_t *pcie = json_object_get(port->facts, "pcie");
    bool limits = port->own[PCIE_RATE] < port->own[LINK_RATE];
    if (port->told || !(limits || pcie_trained_low(pcie, "width") || pcie_trained_low(pcie, "speed")))
        return NULL;
    return xformat(
        "PCIe runs x%.0f at %g GT/s (the adapter can do x%.0f at %g GT/s); the path carries about %s, "
        "which is %s the link",
        fact_number(pcie, "width"), fact_number(pcie, "speed"), fact_number(pcie, "max_width"),
        fact_number(pcie, "max_speed"), format_rate(port->own[PCIE_RATE]).text,
        limits ? "too little for" : "enough for");
}

static char *acs(const Evidence *evidence, const PortFacts *port)
{
    if (!json_is_true(json_object_get(json_object_get(port->facts, "pcie"), "acs")) ||
        !*fact_text(evidence->run->hosts[port->host].facts, "gpudirect"))
        return NULL;
    return xstrdup("ACS sends traffic between the adapter and the GPUs through the processor, which slows "
                   "GPUDirect RDMA");
}

static char *doubtful_counters(const Evidence *evidence, const PortFacts *port)
{
    (void)evidence;
    if (port->told || !json_object_get(port->facts, "counters"))
        return NULL;
    if (json_object_size(port_counters(port, "errors")))
        return xstrdup("the counters show a few stray errors, as a sound link's may");
    if (!port_errors_known(port))
        return xstrdup(
            "some error counters are saturated, reset or unreadable, so errors may have gone unseen");
    return NULL;
}

static void note_hosts(const Evidence *evidence, Findings *findings)
{
    static const struct {
        const char *kind;
        char *(*fact)(const Evidence *, size_t);
        bool only_the_odd, needs_network;
    } topics[] = {
        {"mpi-network", wrong_network, .needs_network = true},
        {"mpi-traffic", carriers, .needs_network = true},
        {"memory", slow_memory},
        {"settings", locked_memory, .only_the_odd = true},
        {"settings", iommu, .only_the_odd = true},
        {"settings", gpudirect, .only_the_odd = true},
        {"settings", small_shm},
    };
    const Run *run = evidence->run;
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        Census census = {0};
        for (size_t host = 0; host < run->host_count && (run->host_count > 1 || !topics[i].needs_network);
             host++)
            census_add(&census, topics[i].fact(evidence, host), run->hosts[host].name);
        census_note(&census, topics[i].kind, topics[i].only_the_odd, findings);
    }
}

static void count_port(Census *census, const Evidence *evidence, const PortFacts *port, char *fact)
{
    char *part = fact ? port_part(evidence, port) : NULL;
    census_add(census, fact, part);
    free(part);
}

static void note_ports(const Evidence *evidence, Findings *findings)
{
    static const struct {
        const char *kind;
        char *(*fact)(const Evidence *, const PortFacts *);
    } topics[] = {
        {"link", slow_link}, {"pcie", slow_pcie}, {"settings", acs}, {"counters", doubtful_counters}};
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        Census census = {0};
        FOR_EACH (const PortFacts, port, evidence->ports, evidence->count)
            count_port(&census, evidence, port, port->active ? topics[i].fact(evidence, port) : NULL);
        census_note(&census, topics[i].kind, false, findings);
    }
}

/* Each model of adapter has its own series of firmware. Where a driver names no model, the rail stands in. */
static const char *model_of(const PortFacts *port)
{
    return *port->board ? port->board : port->rail;
}

static void note_firmware(const Evidence *evidence, Findings *findings)
{
    enum { MOST_MODELS = 256 };
    Strings models = {0};
    Census versions[MOST_MODELS] = {{0}};
    FOR_EACH (const PortFacts, port, evidence->ports, evidence->count) {
        const char *version = fact_text(port->facts, "firmware");
        if (strings_find(&models, model_of(port)) < 0 && models.count < MOST_MODELS)
            strings_add(&models, model_of(port));
        long model = strings_find(&models, model_of(port));
        if (*version && model >= 0)
            count_port(&versions[model], evidence, port, xformat("the firmware is %s", version));
    }
    for (size_t i = 0; i < models.count; i++)
        census_note(&versions[i], "firmware", true, findings);
    strings_free(&models);
}

static bool carried_mpi(const Evidence *evidence, const Endpoint *endpoint)
{
    const PortFacts *port = evidence_port(evidence, endpoint->host, endpoint->port);
    json_t *traffic = json_object_get(evidence->run->hosts[endpoint->host].facts, "mpi_traffic"), *carrier;
    const char *name;
    json_object_foreach (traffic, name, carrier) {
        if (strcmp(name, endpoint->port) == 0 ||
            (port && port == evidence_port(evidence, endpoint->host, name)))
            return true;
    }
    return !json_object_size(traffic);
}

/* An MPI library ignores the settings that it does not know. */
static void note_failed_pinning(const Evidence *evidence, Findings *findings)
{
    const Run *run = evidence->run;
    Census census = {0};
    bool *seen = xcalloc(run->endpoint_count, sizeof *seen);
    for (size_t index = 0; index < run->map_count; index++) {
        const Map *map = &run->maps[index];
        for (size_t member = 0; strcmp(map->layer, "mpi") == 0 && member < map_side(map); member++) {
            const Endpoint *endpoint = map_endpoint(run, map, member);
            if (*endpoint->port && !seen[map->endpoints[member]] && !carried_mpi(evidence, endpoint))
                census_add(
                    &census,
                    xformat("MPI was pinned to %s, which carried next to nothing: that map does not show "
                            "this rail",
                            endpoint->port),
                    run->hosts[endpoint->host].name);
            seen[map->endpoints[member]] = true;
        }
    }
    free(seen);
    census_note(&census, "mpi-network", false, findings);
}

void evidence_add_notes(const Evidence *evidence, Findings *findings)
{
    if (evidence->run->host_count > 1)
        note_failed_pinning(evidence, findings);
    note_hosts(evidence, findings);
    note_ports(evidence, findings);
    note_firmware(evidence, findings);
}
