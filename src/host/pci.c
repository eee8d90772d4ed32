#include "host/pci.h"

#include "base/alloc.h"
#include "base/file.h"
#include "host/sysfs.h"

#include <endian.h>
#include <linux/pci_regs.h>
#include <stdlib.h>
#include <string.h>

const char *const pci_distance_names[] = {"PIX", "PXB", "PHB", "NODE", "SYS", "unknown", NULL};

static bool is_address(const char *name)
{
    int end = 0;
    return sscanf(name, "%*x:%*2x:%*2x.%*1x%n", &end) == 0 && end && !name[end];
}

static char *last_name(char *path)
{
    char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Cuts the last name from `path`, and says whether what remains is a PCI device. */
static bool go_up(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
    return slash && is_address(last_name(path));
}

/* `which` is "current" or "max". */
static PciLink read_link(const char *folder, const char *which)
{
    char speed_file[32], width_file[32];
    snprintf(speed_file, sizeof speed_file, "%s_link_speed", which);
    snprintf(width_file, sizeof width_file, "%s_link_width", which);
    double speed = strtod(sysfs_line(folder, speed_file).text, NULL);
    uint64_t width;
    /* A device that has fallen off the bus reads as all ones, and a virtual one may read as zero. */
    bool known =
        speed > 0 && speed < 1000 && sysfs_number(folder, width_file, &width) && width && width <= 32;
    return known ? (PciLink){speed, (int)width} : (PciLink){0};
}

static double capacity(PciLink link)
{
    return link.speed * link.width;
}

static uint32_t config_word(const char *config, size_t offset)
{
    uint32_t word;
    memcpy(&word, config + offset, sizeof word);
    return le32toh(word);
}

/* Walks the bridge's extended capabilities. For anyone but root, the file ends before them. */
static bool read_acs(const char *bridge, bool *redirects)
{
    size_t length = 0, at = PCI_CFG_SPACE_SIZE;
    char *path = xformat("%s/config", bridge);
    char *config = file_read(path, PCI_CFG_SPACE_EXP_SIZE, &length, &(Error){0});
    bool known = config && length >= PCI_CFG_SPACE_SIZE;
    for (int left = 512; known && left && at >= PCI_CFG_SPACE_SIZE && at + 8 <= length; left--) {
        uint32_t header = config_word(config, at), control = config_word(config, at + PCI_ACS_CAP) >> 16;
        *redirects |= PCI_EXT_CAP_ID(header) == PCI_EXT_CAP_ID_ACS && (control & (PCI_ACS_RR | PCI_ACS_CR));
        at = PCI_EXT_CAP_NEXT(header);
    }
    free(config);
    free(path);
    return known;
}

static void read_bridges(char *path, PciDevice *device)
{
    PciLink slowest = device->link;
    for (int level = 0; go_up(path); level++) {
        device->acs_known = read_acs(path, &device->acs) && (level == 0 || device->acs_known);
        PciLink link = read_link(path, "current");
        if (level == 0)
            device->slot = read_link(path, "max");
        else if (link.width && capacity(link) < capacity(slowest))
            device->upstream = slowest = link;
    }
}

PciDevice pci_read(const char *folder)
{
    PciDevice device = {.numa_node = NO_NUMA_NODE};
    char *path = realpath(folder, NULL);
    if (!path)
        return device;
    uint64_t node;
    if (sysfs_number(path, "numa_node", &node) && node <= INT16_MAX)
        device.numa_node = (int)node;
    /* A virtual function has no link of its own. */
    char *parent = xformat("%s/physfn", path);
    const char *owner = file_is_folder(parent) ? parent : path;
    device.link = read_link(owner, "current");
    device.best = read_link(owner, "max");
    free(parent);
    if (is_address(last_name(path))) {
        char *top = xstrdup(path);
        read_bridges(top, &device);
        snprintf(device.address, sizeof device.address, "%s", last_name(path));
        snprintf(device.path, sizeof device.path, "%s", path + (last_name(top) - top));
        free(top);
    }
    free(path);
    return device;
}

PciDevice pci_find(const char *sysfs, const char *address)
{
    if (!is_address(address))
        return (PciDevice){.numa_node = NO_NUMA_NODE};
    char *rest;
    unsigned long domain = strtoul(address, &rest, 16), bus = strtoul(rest + 1, &rest, 16);
    unsigned long slot = strtoul(rest + 1, &rest, 16), function = strtoul(rest + 1, NULL, 16);
    char *folder = xformat("%s/bus/pci/devices/%04lx:%02lx:%02lx.%lx", sysfs, domain, bus, slot, function);
    PciDevice device = pci_read(folder);
    free(folder);
    return device;
}

PciDistance pci_distance(const PciDevice *one, const PciDevice *other)
{
    if (!*one->path || !*other->path)
        return PCI_DISTANCE_UNKNOWN;
    Strings ours = strings_split(one->path, "/"), theirs = strings_split(other->path, "/");
    size_t shared = 0, longest = ours.count > theirs.count ? ours.count : theirs.count;
    while (shared < ours.count && shared < theirs.count &&
           strcmp(ours.items[shared], theirs.items[shared]) == 0)
        shared++;
    strings_free(&ours);
    strings_free(&theirs);
    /* The first name is the root complex. Below a switch's upper port come a lower port and the device. */
    if (shared >= 2)
        return longest - shared <= 2 ? PCI_ONE_SWITCH : PCI_SEVERAL_SWITCHES;
    if (shared == 1)
        return PCI_ROOT_COMPLEX;
    bool placed = one->numa_node != NO_NUMA_NODE && other->numa_node != NO_NUMA_NODE;
    return placed && one->numa_node != other->numa_node ? PCI_ACROSS_NUMA_NODES : PCI_NUMA_NODE;
}

static void put_link(json_t *object, const char *speed_key, const char *width_key, PciLink link)
{
    if (link.width)
        json_object_update_new(object, json_pack("{sf si}", speed_key, link.speed, width_key, link.width));
}

json_t *pci_to_json(const PciDevice *device)
{
    if (!*device->address && !device->link.width)
        return NULL;
    json_t *object = json_pack("{ss*}", "address", *device->address ? device->address : NULL);
    put_link(object, "speed", "width", device->link);
    put_link(object, "max_speed", "max_width", device->best);
    if (device->slot.speed < device->best.speed || device->slot.width < device->best.width)
        put_link(object, "slot_speed", "slot_width", device->slot);
    put_link(object, "upstream_speed", "upstream_width", device->upstream);
    if (device->acs || device->acs_known)
        json_object_set_new(object, "acs", json_boolean(device->acs));
    return object;
}
