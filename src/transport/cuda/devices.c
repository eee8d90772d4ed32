#include "transport/cuda/calls.h"

#include "base/each.h"

#include <stdlib.h>
#include <string.h>

static Gpus visible;
static Device devices[MOST_LANES];
static const Device *home;

bool cuda_succeeded(cudaError_t result, Error *error)
{
    if (result == cudaSuccess)
        return true;
    cudaGetLastError(); /* or the next kernel's launch would be blamed for it */
    return FAIL(error, "CUDA: %s", cudaGetErrorString(result));
}

/* The launcher may hide GPUs from CUDA, but the driver's folder lists them all, by addresses of one length.
 */
static void number_gpus(Gpus *gpus)
{
    Strings entries = sysfs_list(SYSFS, "bus/pci/drivers/nvidia");
    size_t on_node = 0, listed = 0;
    FOR_EACH (char *, entry, entries.items, entries.count) {
        if (!strchr(*entry, ':'))
            continue;
        on_node++;
        FOR_EACH (Gpu, gpu, gpus->items, gpus->count) {
            gpu->number += strcmp(*entry, gpu->pci.address) < 0;
            listed += strcmp(*entry, gpu->pci.address) == 0;
        }
    }
    strings_free(&entries);
    for (size_t i = 0; (listed < gpus->count || on_node < gpus->count) && i < gpus->count; i++)
        gpus->items[i].number = (int)i;
    gpus->others_hidden = on_node > gpus->count && getenv("CUDA_VISIBLE_DEVICES") ? on_node - gpus->count : 0;
}

static bool explain_absence(cudaError_t result, Error *error)
{
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (!driver)
        return FAIL(error, "there is no NVIDIA driver");
    if (result == cudaErrorInsufficientDriver)
        return FAIL(error, "the NVIDIA driver is for CUDA %d, and fabricmap was built with CUDA %d",
                    driver / 1000, CUDART_VERSION / 1000);
    return cuda_succeeded(result ? result : cudaErrorNoDevice, error);
}

static bool find_gpus(Gpus *gpus, Error *error)
{
    /* Streams share this many hardware queues. A send behind the same rank's receive would deadlock a ring.
     */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", true);
    int count = 0;
    cudaError_t result = cudaGetDeviceCount(&count);
    if (result != cudaSuccess || !count)
        return explain_absence(result, error);
    if (count > MOST_LANES)
        return FAIL(error, "there are %d GPUs, and the most is %d", count, MOST_LANES);
    Gpus found = {.count = (size_t)count};
    for (int ordinal = 0; ordinal < count; ordinal++) {
        char address[32];
        if (!cuda_succeeded(cudaDeviceGetPCIBusId(address, sizeof address, ordinal), error))
            return false;
        found.items[ordinal].pci = pci_find(SYSFS, address);
    }
    number_gpus(&found);
    *gpus = found;
    return true;
}

const Gpus *gpus_visible(Error *error)
{
    return visible.count || find_gpus(&visible, error) ? &visible : NULL;
}

static bool prepare_device(Device *device, Error *error)
{
    return cuda_succeeded(cudaStreamCreateWithFlags(&device->stream, cudaStreamNonBlocking), error) &&
           cuda_succeeded(cudaMalloc((void **)&device->wrong, sizeof *device->wrong), error) &&
           cuda_succeeded(cudaMemsetAsync(device->wrong, 0, sizeof *device->wrong, device->stream), error);
}

const Device *device_select(int number, Error *error)
{
    int ordinal = 0;
    while (visible.items[ordinal].number != number)
        ordinal++;
    Device *device = &devices[ordinal];
    if (!cuda_succeeded(cudaSetDevice(ordinal), error) || !(device->gpu || prepare_device(device, error)))
        return NULL;
    device->gpu = &visible.items[ordinal];
    device->ordinal = ordinal;
    home = home ? home : device;
    return device;
}

void device_go_home(void)
{
    if (home)
        cudaSetDevice(home->ordinal);
}

bool gpu_select(int number, Error *error)
{
    return device_select(number, error);
}

bool device_take_count(const Device *device, uint64_t *wrong, Error *error)
{
    cudaStream_t stream = device->stream;
    return cuda_succeeded(
               cudaMemcpyAsync(wrong, device->wrong, sizeof *wrong, cudaMemcpyDeviceToHost, stream), error) &&
           cuda_succeeded(cudaStreamSynchronize(stream), error) &&
           (!*wrong || cuda_succeeded(cudaMemsetAsync(device->wrong, 0, sizeof *wrong, stream), error));
}
