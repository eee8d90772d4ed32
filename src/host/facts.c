#include "host/facts.h"

#include "host/locality.h"
#include "host/ports.h"

#include <stdio.h>
#include <sys/utsname.h>

static json_t *describe_ports(void)
{
    json_t *all = json_object();
    Ports ports = ports_read(SYSFS);
    for (size_t i = 0; i < ports.count; i++)
        json_object_set_new(all, ports.items[i].name, port_to_json(&ports.items[i]));
    ports_free(&ports);
    return all;
}

json_t *facts_collect(int slot)
{
    char number[16];
    snprintf(number, sizeof number, "%d", slot);
    json_t *facts = json_pack("{s{so}}", "ranks", number, locality_to_json());
    struct utsname system;
    if (slot == 0 && uname(&system) == 0)
        json_object_update_new(facts, json_pack("{ss ss so}", "kernel", system.release, "architecture",
                                                system.machine, "ports", describe_ports()));
    return facts;
}
