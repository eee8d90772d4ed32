#include "diagnose/evidence/causes.h"

#include "base/alloc.h"
#include "base/units.h"

#include <stdlib.h>

#define SLOW_TRIAD_RATIO 0.7
/* Memory and placement cannot be what holds back a flow that is far slower than one core's triad. */
#define LEAST_SHARE_OF_TRIAD 0.1
/* The way through the other socket costs about half at the worst. */
#define LEAST_RATIO_WHEN_FAR 0.35
#define WAITS_OVER_USUAL 5
#define LEAST_WAITS 1000

Cause cause_slow_link(const Suspect *suspect)
{
    const PortFacts *port = suspect->port;
    if (!port || !port_link_is_slow(port))
        return (Cause){0};
    return (Cause){
        port->own[LINK_WIDTH] < port->usual[LINK_WIDTH] ? "its link is narrow"
                                                        : "its link runs at a low speed",
        xformat("The link of %s came up as %.0fX %s, for %s; its peers' links carry %s.", port->name,
                port->own[LINK_WIDTH], fact_text(port->facts, "speed"),
                format_rate(port->own[LINK_RATE]).text, format_rate(port->usual[LINK_RATE]).text),
        xformat(
            "Reseat the cable of %s at both ends, and replace it if the link comes up the same; check that "
            "the switch port is not set to a lower rate.",
            port->name)};
}

Cause cause_errors(const Suspect *suspect)
{
    const PortFacts *port = suspect->port;
    if (!port || !port_has_errors(port))
        return (Cause){0};
    char *rises = port_counters_text(port, "errors");
    Cause cause = {
        "its link has errors", xformat("Error counters of %s rose during the run: %s.", port->name, rises),
        xformat("Clean and reseat the cable of %s, and replace it if the errors go on.", port->name)};
    free(rises);
    return cause;
}

static Cause pcie_further_up(const PortFacts *port, const json_t *pcie)
{
    return (Cause){
        "a PCIe link above its adapter is slow",
        xformat("A PCIe link between %s and the processor runs x%.0f at %g GT/s, enough for %s; its "
                "peers' paths carry %s.",
                port->name, fact_number(pcie, "upstream_width"), fact_number(pcie, "upstream_speed"),
                format_rate(port->own[PCIE_RATE]).text, format_rate(port->usual[PCIE_RATE]).text),
        xformat("Check the riser and the PCIe switch above %s (lspci -PP -s %s).", port->name,
                fact_text(pcie, "address")),
        .of_host = true};
}

Cause cause_slow_pcie(const Suspect *suspect)
{
    const PortFacts *port = suspect->port;
    if (!port || !port_pcie_is_slow(port))
        return (Cause){0};
    const json_t *pcie = json_object_get(port->facts, "pcie");
    if (fact_number(pcie, "upstream_width") > 0)
        return pcie_further_up(port, pcie);
    char *evidence = xformat(
        "The PCIe link of %s runs x%.0f at %g GT/s, enough for %s; the adapter can do x%.0f at %g GT/s.",
        port->name, fact_number(pcie, "width"), fact_number(pcie, "speed"),
        format_rate(port->own[PCIE_RATE]).text, fact_number(pcie, "max_width"),
        fact_number(pcie, "max_speed"));
    bool narrow = pcie_trained_low(pcie, "width");
    if (narrow || pcie_trained_low(pcie, "speed"))
        return (Cause){narrow ? "its PCIe link is narrow" : "its PCIe link runs at a low speed", evidence,
                       xformat("Reseat the adapter of %s in its slot.", port->name)};
    return (Cause){
        "its adapter's slot is slow", evidence,
        xformat("The slot offers no more: check its settings in the BIOS, or move the adapter of %s "
                "to the slot that its peers use.",
                port->name),
        .of_host = true};
}

const char *host_management_carrier(const Host *host)
{
    const char *name;
    json_t *carrier;
    json_object_foreach (json_object_get(host->facts, "mpi_traffic"), name, carrier) {
        if (json_is_true(json_object_get(carrier, "management")))
            return name;
    }
    return NULL;
}

Cause cause_management_network(const Suspect *suspect)
{
    const Run *run = suspect->evidence->run;
    const char *carrier = suspect->in_mpi ? host_management_carrier(&run->hosts[suspect->host]) : NULL;
    size_t alike = 0;
    for (size_t host = 0; carrier && host < run->host_count; host++)
        alike += host_management_carrier(&run->hosts[host]) != NULL;
    if (!carrier || 2 * alike >= run->host_count)
        return (Cause){0};
    return (Cause){
        "MPI used its management network",
        xformat("Its MPI traffic went over %s, unlike that of most hosts.", carrier),
        xstrdup("Find why MPI does not use the fabric on this host: compare its drivers, ports and MPI "
                "settings with a healthy host's."),
        .of_host = true};
}

Cause cause_far_placement(const Suspect *suspect)
{
    const PortFacts *port = suspect->port;
    bool too_slow = suspect->ratio < LEAST_RATIO_WHEN_FAR ||
                    suspect->carried < LEAST_SHARE_OF_TRIAD * suspect->evidence->usual_triad;
    if (!port || !suspect->in_mpi || port->own[IS_FAR] != 1 || port->usual[IS_FAR] != 0 || too_slow)
        return (Cause){0};
    double node = fact_number(port->facts, "numa_node");
    return (Cause){
        "its rank ran far from the adapter",
        xformat("%s is on NUMA node %.0f, where no rank of this host could run; most of its peers had a "
                "rank near them.",
                port->name, node),
        xformat("Bind the rank to NUMA node %.0f, or to no core at all, and measure again before any "
                "cable is touched.",
                node),
        .of_host = true};
}

bool host_memory_is_slow(const Evidence *evidence, size_t host)
{
    return fact_number(evidence->run->hosts[host].facts, "triad") < SLOW_TRIAD_RATIO * evidence->usual_triad;
}

Cause cause_slow_memory(const Suspect *suspect)
{
    const Evidence *evidence = suspect->evidence;
    double triad = fact_number(evidence->run->hosts[suspect->host].facts, "triad");
    if (!host_memory_is_slow(evidence, suspect->host) || suspect->one_rail ||
        !(suspect->carried >= LEAST_SHARE_OF_TRIAD * triad))
        return (Cause){0};
    return (Cause){
        "its memory is slow",
        xformat("Its memory ran the triad at %s; the other hosts' memory runs it at %s.",
                format_rate(triad).text, format_rate(evidence->usual_triad).text),
        xstrdup("Look for other work on the host, then check its DIMMs and its power settings, before "
                "any cable is touched."),
        .of_host = true};
}

Cause cause_congestion(const Suspect *suspect)
{
    const PortFacts *port = suspect->port;
    if (!port || !port_errors_known(port) ||
        !(port->own[WAITS] >= LEAST_WAITS && port->own[WAITS] > WAITS_OVER_USUAL * port->usual[WAITS]))
        return (Cause){0};
    char *rises = port_counters_text(port, "congestion");
    Cause cause = {
        "it waits on a congested fabric",
        xformat("%s waited far more than its peers (%s), while its error counters show a sound link: "
                "that is congestion beyond the port.",
                port->name, rises),
        xformat("Do not replace the cable of %s on this evidence. Look for other jobs' traffic, and read "
                "the counters of its switch.",
                port->name)};
    free(rises);
    return cause;
}
