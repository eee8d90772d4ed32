#include "host/facts.h"

#include "base/alloc.h"
#include "host/counters.h"
#include "host/locality.h"
#include "host/node.h"
#include "host/traffic.h"
#include "host/triad.h"

#include <stdio.h>
#include <stdlib.h>

struct Facts {
    const char *sysfs;
    int slot;
    Ports ports;
    Counters *counters; /* for each port, at the start */
    Interfaces interfaces;
    Traffic *mpi_traffic;
    bool in_mpi;
    double mpi_payload;
};

Facts *facts_open(const char *sysfs, int slot)
{
    Facts *facts = xmemdup(&(Facts){sysfs, slot}, sizeof *facts);
    if (slot == 0) {
        facts->ports = ports_read(sysfs);
        facts->interfaces = interfaces_read(sysfs);
    }
    facts->counters = xcalloc(facts->ports.count, sizeof *facts->counters);
    for (size_t i = 0; i < facts->ports.count; i++)
        facts->counters[i] = counters_read(sysfs, &facts->ports.items[i]);
    facts->mpi_traffic = traffic_open(sysfs, &facts->ports, &facts->interfaces);
    return facts;
}

void facts_close(Facts *facts)
{
    if (!facts)
        return;
    traffic_close(facts->mpi_traffic);
    ports_free(&facts->ports);
    free(facts->interfaces.items);
    free(facts->counters);
    free(facts);
}

static void add_variable(json_t *facts, const char *key, const char *variable)
{
    const char *value = getenv(variable);
    if (value)
        json_object_set_new(facts, key, json_string(value));
}

json_t *facts_at_start(const Facts *facts, bool first_on_machine)
{
    json_t *all = facts->slot == 0 ? node_to_json(facts->sysfs, &facts->ports) : json_object();
    double triad = first_on_machine ? triad_measure() : 0;
    if (triad > 0)
        json_object_set_new(all, "triad", json_integer((json_int_t)triad));
    if (facts->slot == 0 && !first_on_machine)
        json_object_set_new(all, "shares_machine", json_true());
    add_variable(all, "slurm_address", "SLURM_TOPOLOGY_ADDR");
    add_variable(all, "slurm_address_pattern", "SLURM_TOPOLOGY_ADDR_PATTERN");
    char slot[16];
    snprintf(slot, sizeof slot, "%d", facts->slot);
    json_t *ports = json_object();
    for (size_t i = 0; i < facts->ports.count; i++)
        json_object_set_new(ports, facts->ports.items[i].name, port_to_json(&facts->ports.items[i]));
    json_object_update_new(all, json_pack("{s{so} so}", "ranks", slot, locality_to_json(), "ports", ports));
    return all;
}

void facts_count_traffic(Facts *facts, bool on)
{
    facts->in_mpi = on;
    traffic_switch(facts->mpi_traffic, facts->in_mpi);
}

void facts_add_payload(Facts *facts, double bytes)
{
    if (facts->in_mpi && facts->slot == 0)
        facts->mpi_payload += bytes;
}

static json_t *port_change(const Facts *facts, size_t index)
{
    const Port *port = &facts->ports.items[index];
    PortState state = port_state_now(facts->sysfs, port);
    Counters counters = counters_read(facts->sysfs, port);
    return json_pack("{ss* so*}", "final_state", state == port->state ? NULL : port_state_name(state),
                     "counters", counters_change(&facts->counters[index], &counters));
}

json_t *facts_at_end(Facts *facts)
{
    facts_count_traffic(facts, false);
    json_t *ports = json_object();
    for (size_t i = 0; i < facts->ports.count; i++)
        json_object_set_new(ports, facts->ports.items[i].name, port_change(facts, i));
    return json_pack("{so so*}", "ports", ports, "mpi_traffic",
                     traffic_to_json(facts->mpi_traffic, facts->mpi_payload));
}
