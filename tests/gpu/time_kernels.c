/* Prints the bytes a second that a device-to-device copy (read plus written), the fill and the check move. */
#include "tests/gpu/first_gpu.h"

#include "base/stats.h"

enum { BYTES = 1 << 30, TRIALS = 21 };
typedef enum { COPY, FILL, CHECK } Work;

static double median_rate(const Device *device, Work work, void *buffer, void *other)
{
    Payload payload = {1, 1 << 20, BYTES >> 20, true};
    cudaStream_t stream = device->stream;
    cudaEvent_t began, ended;
    REQUIRE(cudaEventCreate(&began) == cudaSuccess && cudaEventCreate(&ended) == cudaSuccess);
    double rates[TRIALS];
    for (int i = 0; i < TRIALS; i++) {
        float milliseconds;
        cudaEventRecord(began, stream);
        cudaError_t result = work == COPY   ? cudaMemcpyAsync(other, buffer, BYTES, cudaMemcpyDefault, stream)
                             : work == FILL ? kernel_fill_payload(buffer, &payload, stream)
                                            : kernel_check_payload(buffer, &payload, device->wrong, stream);
        cudaEventRecord(ended, stream);
        REQUIRE(result == cudaSuccess && cudaEventSynchronize(ended) == cudaSuccess);
        cudaEventElapsedTime(&milliseconds, began, ended);
        rates[i] = (work == COPY ? 2e3 : 1e3) * BYTES / milliseconds;
    }
    return stats_median(rates, TRIALS);
}

int main(void)
{
    const Device *device = first_gpu();
    void *buffer, *other;
    uint64_t wrong;
    REQUIRE(cudaMalloc(&buffer, BYTES) == cudaSuccess && cudaMalloc(&other, BYTES) == cudaSuccess);
    double fill = median_rate(device, FILL, buffer, other), check = median_rate(device, CHECK, buffer, other);
    REQUIRE(device_take_count(device, &wrong, &(Error){0}) && !wrong);
    printf("{\"copy\": %.0f, \"fill\": %.0f, \"check\": %.0f}\n", median_rate(device, COPY, buffer, other),
           fill, check);
    return EXIT_SUCCESS;
}
