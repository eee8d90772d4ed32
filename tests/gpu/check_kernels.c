/* The kernels against the host code. Buffers have their exact size, so that compute-sanitizer sees an
 * overrun.
 */
#include "tests/gpu/first_gpu.h"

#include "base/alloc.h"
#include "base/stats.h"
#include "transport/collective_rates.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static const Device *device;
static Error error;

static void copy(void *to, const void *from, size_t bytes)
{
    REQUIRE(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device->stream) == cudaSuccess);
    REQUIRE(cudaStreamSynchronize(device->stream) == cudaSuccess);
}

static void *copy_to_gpu(const void *from, size_t bytes)
{
    void *buffer;
    REQUIRE(cudaMalloc(&buffer, bytes) == cudaSuccess);
    copy(buffer, from, bytes);
    return buffer;
}

/* Both checks must count the same. */
static uint64_t count_wrong(const Lane *lane, void *on_gpu, const char *on_host, size_t bytes,
                            const Payload *payload)
{
    uint64_t by_gpu, by_host;
    copy(on_gpu, on_host, bytes);
    REQUIRE(cuda_memory.check(lane, on_gpu, payload, &by_gpu, &error));
    REQUIRE(host_memory.check(lane, on_host, payload, &by_host, &error));
    REQUIRE(by_gpu == by_host);
    return by_gpu;
}

static void check_payload(Payload payload, uint64_t *random)
{
    Lane lane = {.gpu = device->gpu->number};
    size_t sent = payload.message_bytes * payload.messages, bytes = (sent + 7) / 8 * 8;
    char *wanted = xcalloc(1, bytes), *seen = xcalloc(1, bytes);
    void *on_gpu = copy_to_gpu(wanted, bytes);
    REQUIRE(cuda_memory.fill(&lane, on_gpu, &payload, &error));
    REQUIRE(host_memory.fill(&lane, wanted, &payload, &error));
    copy(seen, on_gpu, bytes);
    REQUIRE(memcmp(seen, wanted, bytes) == 0);
    memset(seen + sent, 0, bytes - sent);
    REQUIRE(count_wrong(&lane, on_gpu, seen, bytes, &payload) == 0);

    size_t places[] = {0, payload.message_bytes - 1, sent - 1, stats_random(random) % sent};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        seen[places[i]] ^= 0x10;
        uint64_t wrong = count_wrong(&lane, on_gpu, seen, bytes, &payload);
        REQUIRE(wrong > 0 || (i == 3 && !payload.every_byte));
        seen[places[i]] ^= 0x10;
    }
    payload.seed++;
    REQUIRE(count_wrong(&lane, on_gpu, seen, bytes, &payload) >= payload_dense_words(&payload));
    cudaFree(on_gpu);
    free(seen);
    free(wanted);
}

static uint64_t count_wrong_outputs(const float *outputs, const Collective *call)
{
    uint64_t wrong;
    float *on_gpu = copy_to_gpu(outputs, collective_outputs(call) * sizeof *outputs);
    REQUIRE(kernel_check_outputs(on_gpu, call, device->wrong, device->stream) == cudaSuccess);
    REQUIRE(device_take_count(device, &wrong, &error));
    cudaFree(on_gpu);
    return wrong;
}

static void check_collective(Collective call)
{
    float *values = xcalloc(1, collective_bytes(&call));
    size_t input_bytes = collective_inputs(&call) * sizeof *values;
    float *on_gpu = copy_to_gpu(values, input_bytes);
    REQUIRE(kernel_fill_inputs(on_gpu, &call, device->stream) == cudaSuccess);
    copy(values, on_gpu, input_bytes);
    for (uint64_t i = 0; i < collective_inputs(&call); i++)
        REQUIRE(values[i] == (float)collective_input(call.member, i));
    for (uint64_t i = 0; i < collective_outputs(&call); i++)
        values[i] = (float)collective_output(&call, i);
    REQUIRE(count_wrong_outputs(values, &call) == 0);
    values[0] += 1;
    values[collective_outputs(&call) - 1] = NAN;
    REQUIRE(count_wrong_outputs(values, &call) == 2);
    cudaFree(on_gpu);
    free(values);
}

/* Only some drivers can, so a refusal is no failure. */
static void check_dmabuf(void)
{
    enum { BYTES = 3 << 20 };
    Lane lane = {.gpu = device->gpu->number};
    void *buffer = cuda_memory.allocate(&lane, BYTES, &error);
    REQUIRE(buffer);
    int descriptor = cuda_memory.export_dmabuf(&lane, buffer, BYTES, &error);
    REQUIRE(descriptor < 0 || (lseek(descriptor, 0, SEEK_END) >= BYTES && close(descriptor) == 0));
    printf("dma-buf: %s\n", descriptor < 0 ? error.text : "exported");
    cuda_memory.release(&lane, buffer, BYTES);
}

int main(void)
{
    static const uint64_t sizes[] = {1, 7, 8, 24, 1000, 16384, 65537, 1 << 20, (3 << 20) + 13};
    static const uint64_t windows[] = {1, 2, 7, 1500};
    device = first_gpu();
    uint64_t random = 1;
    int payloads = 0;
    for (size_t size = 0; size < COUNT_OF(sizes); size++)
        for (size_t window = 0; window < COUNT_OF(windows) && sizes[size] * windows[window] < 32 << 20;
             window++)
            for (int every_byte = 0; every_byte < 2; every_byte++, payloads++)
                check_payload((Payload){stats_random(&random), sizes[size], windows[window], every_byte},
                              &random);
    for (CollectiveKind kind = 0; kind < COLLECTIVE_KINDS; kind++)
        check_collective(collective_of_size(kind, 100000, 2, 3));
    check_dmabuf();
    printf("The kernels agree with the host on %d payloads and %d collectives\n", payloads, COLLECTIVE_KINDS);
    return EXIT_SUCCESS;
}
