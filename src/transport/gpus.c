#include "transport/gpus.h"

static void take(const Gpus *gpus, size_t position, size_t rail, Lanes *lanes)
{
    lanes->items[lanes->count++] = (Lane){.rail = (int)rail, .gpu = gpus->items[position].number};
}

bool gpus_deal(const Gpus *gpus, const Placement *placement, Lanes *lanes)
{
    size_t slot = (size_t)placement->slot, slots = (size_t)placement->slots;
    if (gpus->count >= slots) {
        for (size_t position = slot; position < gpus->count; position += slots)
            take(gpus, position, position, lanes);
        return true;
    }
    size_t position = slot % gpus->count;
    bool given_its_own = gpus->count == 1 && gpus->others_hidden;
    take(gpus, position, given_its_own ? slot : position, lanes);
    return given_its_own || slot < gpus->count;
}

/* Negative if `one` serves the GPU better: nearer, or as near and faster. */
static int compare_ports(const Gpu *gpu, const Port *one, const Port *other)
{
    int farther = (int)pci_distance(&gpu->pci, &one->pci) - (int)pci_distance(&gpu->pci, &other->pci);
    return farther ? farther : (one->data_rate < other->data_rate) - (one->data_rate > other->data_rate);
}

const Port *gpu_nearest_port(const Gpu *gpu, const Ports *ports)
{
    const Port *equals[MOST_LANES];
    size_t count = 0;
    for (const Port *port = ports->items; port < ports->items + ports->count; port++) {
        int order = port->state != PORT_ACTIVE ? 1 : count ? compare_ports(gpu, port, equals[0]) : -1;
        if (order < 0)
            count = 0;
        if (order <= 0 && count < MOST_LANES)
            equals[count++] = port;
    }
    return count ? equals[(size_t)gpu->number % count] : NULL;
}
