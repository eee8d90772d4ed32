/* A device's place on PCI Express, and the links between it and the processor. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum { NO_NUMA_NODE = -1 };

/* Zero where the kernel does not say, as in most virtual machines. */
typedef struct {
    double speed; /* GT/s a lane */
    int width;
} PciLink;

typedef struct {
    char address[20]; /* "0000:3b:00.0"; empty for a device that is not on PCI */
    char path[256];   /* from its root complex: "pci0000:3a/0000:3a:00.0/0000:3b:00.0" */
    int numa_node;    /* or NO_NUMA_NODE */
    PciLink link;     /* as it runs now */
    PciLink best;     /* what the device can do */
    PciLink slot;     /* what the port that it is plugged into can do */
    PciLink upstream; /* the slowest link further up, if that is slower than `link` */
    bool acs;         /* a bridge above it sends peer-to-peer traffic through the root complex */
    bool acs_known;   /* only root can read that */
} PciDevice;

/* What traffic between two devices has to cross. Nearer is smaller. */
typedef enum {
    PCI_ONE_SWITCH,
    PCI_SEVERAL_SWITCHES,
    PCI_ROOT_COMPLEX,
    PCI_NUMA_NODE, /* two root complexes, not known to be on different NUMA nodes */
    PCI_ACROSS_NUMA_NODES,
    PCI_DISTANCE_UNKNOWN,
} PciDistance;
/* "PIX", "PXB", "PHB", "NODE", "SYS", as `nvidia-smi topo` prints them, and "unknown". */
extern const char *const pci_distance_names[];

/* `folder` is a device's folder in sysfs, or a link to it such as class/infiniband/mlx5_0/device. */
PciDevice pci_read(const char *folder);
/* `address` may be in either case and have a domain of eight digits, as NVIDIA's libraries give it. */
PciDevice pci_find(const char *sysfs, const char *address);

PciDistance pci_distance(const PciDevice *one, const PciDevice *other);

/* The `pcie` object of docs/evidence.md, or NULL for a device that is not on PCI. */
json_t *pci_to_json(const PciDevice *device);
