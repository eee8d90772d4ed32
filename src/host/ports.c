#include "host/ports.h"

#include "base/alloc.h"
#include "base/units.h"

#include <arpa/inet.h>
#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PORT_NUMBER = 255, STATE_ACTIVE_DEFERRED = 5 };

/* The share of an InfiniBand link's nominal rate that carries data. Old kernels give SDR no name. */
static double encoding_efficiency(const char *speed)
{
    if (!*speed || strcmp(speed, "SDR") == 0 || strcmp(speed, "DDR") == 0 || strcmp(speed, "QDR") == 0)
        return 8.0 / 10;
    return strcmp(speed, "FDR") == 0 ? 14.0625 / 14 * 64 / 66 : 1;
}

/* "56 Gb/sec (4X FDR)" */
static void parse_link_rate(const char *text, Port *port)
{
    char *rest;
    double gigabits = strtod(text, &rest);
    if (!(gigabits > 0 && gigabits < 1e6) || !strstr(rest, "Gb/sec"))
        return;
    const char *bracket = strchr(rest, '(');
    if (bracket) {
        port->width = (int)strtol(bracket + 1, &rest, 10);
        sscanf(rest, "X %7[A-Z0-9]", port->speed);
    }
    bool encoded = port->link_layer == LINK_INFINIBAND;
    port->data_rate = gigabits * 1e9 / 8 * (encoded ? encoding_efficiency(port->speed) : 1);
}

/* GIDs are written as IPv6 addresses, and GUIDs as their lower half. */
static void parse_gid(const char *prefix, const char *text, uint64_t *upper, uint64_t *lower)
{
    uint64_t halves[2];
    char *address = xformat("%s%s", prefix, text);
    if (inet_pton(AF_INET6, address, halves) == 1) {
        *upper = be64toh(halves[0]);
        *lower = be64toh(halves[1]);
    }
    free(address);
}

/* "4: ACTIVE", "5: LinkUp" */
static void read_states(const char *folder, Port *port)
{
    long state = strtol(sysfs_line(folder, "state").text, NULL, 10);
    state = state == STATE_ACTIVE_DEFERRED ? PORT_ACTIVE : state;
    port->state = state >= PORT_DOWN && state <= PORT_ACTIVE ? (PortState)state : PORT_UNKNOWN;
    sscanf(sysfs_line(folder, "phys_state").text, "%*[0-9]: %63[^\n]", port->physical_state.text);
}

/* RoCE names its interface beside each GID. Otherwise it is the first on the same device and port. */
static SysfsLine find_netdev(const char *device, const char *folder, int number)
{
    SysfsLine netdev = sysfs_line(folder, "gid_attrs/ndevs/0");
    Strings names = sysfs_list(device, "device/net");
    for (size_t i = 0; i < names.count && !*netdev.text; i++) {
        char *file = xformat("device/net/%s/dev_port", names.items[i]);
        uint64_t index;
        if ((sysfs_number(device, file, &index) ? index : 0) + 1 == (uint64_t)number)
            snprintf(netdev.text, sizeof netdev.text, "%s", names.items[i]);
        free(file);
    }
    strings_free(&names);
    return netdev;
}

static void read_port(const char *sysfs, const char *device, Port *port)
{
    char *folder = port_folder(sysfs, port);
    snprintf(port->name, sizeof port->name, "%.63s:%d", port->device, port->number);
    SysfsLine layer = sysfs_line(folder, "link_layer");
    port->link_layer = strcmp(layer.text, "InfiniBand") == 0 ? LINK_INFINIBAND
                       : strcmp(layer.text, "Ethernet") == 0 ? LINK_ETHERNET
                                                             : LINK_UNKNOWN;
    read_states(folder, port);
    parse_link_rate(sysfs_line(folder, "rate").text, port);
    parse_gid("", sysfs_line(folder, "gids/0").text, &port->subnet, &port->guid);
    port->netdev = find_netdev(device, folder, port->number);
    free(folder);
}

static void read_device(const char *sysfs, const char *name, Ports *ports)
{
    char *device = xformat("%s/class/infiniband/%s", sysfs, name), *bus = xformat("%s/device", device);
    Port common = {.firmware = sysfs_line(device, "fw_ver"),
                   .board = sysfs_line(device, "board_id"),
                   .pci = pci_read(bus)};
    snprintf(common.device, sizeof common.device, "%s", name);
    parse_gid("::", sysfs_line(device, "node_guid").text, &(uint64_t){0}, &common.node_guid);
    Strings numbers = sysfs_list(device, "ports");
    for (size_t i = 0; i < numbers.count; i++) {
        uint64_t number;
        if (!parse_count(numbers.items[i], &number, &(Error){0}) || number > MOST_PORT_NUMBER)
            continue;
        Port *port = APPEND(ports->items, ports->count);
        *port = common;
        port->number = (int)number;
        read_port(sysfs, device, port);
    }
    strings_free(&numbers);
    free(bus);
    free(device);
}

Ports ports_read(const char *sysfs)
{
    Ports ports = {0};
    Strings devices = sysfs_list(sysfs, "class/infiniband");
    for (size_t i = 0; i < devices.count; i++)
        read_device(sysfs, devices.items[i], &ports);
    strings_free(&devices);
    return ports;
}

void ports_free(Ports *ports)
{
    free(ports->items);
    *ports = (Ports){0};
}

const Port *ports_find(const Ports *ports, const char *name)
{
    const Port *found = NULL;
    for (size_t i = 0; *name && i < ports->count; i++) {
        const Port *port = &ports->items[i];
        bool matches = strcmp(name, port->name) == 0 || strcmp(name, port->device) == 0 ||
                       strcmp(name, port->netdev.text) == 0;
        if (matches && (!found || (found->state != PORT_ACTIVE && port->state == PORT_ACTIVE)))
            found = port;
    }
    return found;
}

char *port_folder(const char *sysfs, const Port *port)
{
    return xformat("%s/class/infiniband/%s/ports/%d", sysfs, port->device, port->number);
}

PortState port_state_now(const char *sysfs, const Port *port)
{
    Port now = *port;
    char *folder = port_folder(sysfs, port);
    read_states(folder, &now);
    free(folder);
    return now.state;
}

const char *port_state_name(PortState state)
{
    static const char *const names[] = {"unknown", "down", "init", "armed", "active"};
    return names[state];
}

static void put_text(json_t *object, const char *key, const char *text)
{
    if (*text)
        json_object_set_new(object, key, json_string(text));
}

json_t *port_to_json(const Port *port)
{
    static const char *const link_layers[] = {"", "InfiniBand", "Ethernet"};
    json_t *object = json_pack("{ss}", "state", port_state_name(port->state));
    if (port->guid || port->node_guid)
        json_object_set_new(object, port->guid ? "guid" : "node_guid",
                            json_sprintf("0x%016" PRIx64, port->guid ? port->guid : port->node_guid));
    put_text(object, "link_layer", link_layers[port->link_layer]);
    /* A port without a link shows some default rate. */
    if (port->state != PORT_DOWN && port->data_rate > 0) {
        json_object_update_new(
            object, json_pack("{sI si}", "data_rate", (json_int_t)port->data_rate, "width", port->width));
        put_text(object, "speed", port->speed);
    }
    if (port->state != PORT_ACTIVE)
        put_text(object, "physical_state", port->physical_state.text);
    put_text(object, "netdev", port->netdev.text);
    put_text(object, "firmware", port->firmware.text);
    put_text(object, "board", port->board.text);
    if (port->pci.numa_node != NO_NUMA_NODE)
        json_object_set_new(object, "numa_node", json_integer(port->pci.numa_node));
    json_object_update_new(object, json_pack("{so*}", "pcie", pci_to_json(&port->pci)));
    return object;
}
