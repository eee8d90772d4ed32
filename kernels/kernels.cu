#include "kernels/kernels.h"

/* A block takes one contiguous tile, in accesses of 16 bytes. Each thread has several in flight, which is
 * what it takes to keep the memory busy. */
enum { THREADS = 256, ACCESSES = 4, TILE = THREADS * ACCESSES };

static __device__ uint64_t item(int access)
{
    return (uint64_t)blockIdx.x * TILE + access * THREADS + threadIdx.x;
}

static __device__ void report(unsigned count, unsigned long long *wrong)
{
    if (count)
        atomicAdd(wrong, (unsigned long long)count);
}

/* The dense words go in pairs. The single ones follow: the probes, and then an odd last dense word. */
static __global__ void fill_payload(uint64_t *words, Payload payload, uint64_t dense, uint64_t probes)
{
    for (int access = 0; access < ACCESSES; access++) {
        uint64_t pair = item(access);
        if (pair < dense / 2)
            ((ulonglong2 *)words)[pair] =
                make_ulonglong2(payload_word(&payload, 2 * pair), payload_word(&payload, 2 * pair + 1));
    }
    for (int access = 0; access < ACCESSES && item(access) < probes + dense % 2; access++) {
        uint64_t index = item(access) < probes ? payload_probe_index(&payload, item(access)) : dense - 1;
        words[index] = payload_word(&payload, index);
    }
}

static __global__ void check_payload(const uint64_t *words, Payload payload, uint64_t dense, uint64_t probes,
                                     unsigned long long *wrong)
{
    ulonglong2 seen[ACCESSES];
    unsigned count = 0;
    for (int access = 0; access < ACCESSES; access++)
        if (item(access) < dense / 2)
            seen[access] = ((const ulonglong2 *)words)[item(access)];
    for (int access = 0; access < ACCESSES; access++) {
        uint64_t pair = item(access);
        if (pair < dense / 2)
            count += (seen[access].x != payload_word(&payload, 2 * pair)) +
                     (seen[access].y != payload_word(&payload, 2 * pair + 1));
    }
    for (int access = 0; access < ACCESSES && item(access) < probes + dense % 2; access++) {
        bool is_probe = item(access) < probes;
        uint64_t index = is_probe ? payload_probe_index(&payload, item(access)) : dense - 1;
        if (!is_probe || index >= dense)
            count += ((words[index] ^ payload_word(&payload, index)) & payload_mask(&payload, index)) != 0;
    }
    report(count, wrong);
}

static __global__ void fill_inputs(float *inputs, Collective call)
{
    for (int access = 0; access < ACCESSES && item(access) < collective_inputs(&call); access++)
        inputs[item(access)] = (float)collective_input(call.member, item(access));
}

static __global__ void check_outputs(const float *outputs, Collective call, unsigned long long *wrong)
{
    unsigned count = 0;
    for (int access = 0; access < ACCESSES && item(access) < collective_outputs(&call); access++)
        count += outputs[item(access)] != (float)collective_output(&call, item(access));
    report(count, wrong);
}

static unsigned blocks_for(uint64_t items)
{
    return (unsigned)(items / TILE + 1);
}

static unsigned payload_blocks(const Payload *payload)
{
    uint64_t pairs = payload_dense_words(payload) / 2, singles = payload_probe_count(payload) + 1;
    return blocks_for(pairs > singles ? pairs : singles);
}

cudaError_t kernel_fill_payload(void *buffer, const Payload *payload, cudaStream_t stream)
{
    fill_payload<<<payload_blocks(payload), THREADS, 0, stream>>>(
        (uint64_t *)buffer, *payload, payload_dense_words(payload), payload_probe_count(payload));
    return cudaGetLastError();
}

cudaError_t kernel_check_payload(const void *buffer, const Payload *payload, unsigned long long *wrong,
                                 cudaStream_t stream)
{
    check_payload<<<payload_blocks(payload), THREADS, 0, stream>>>((const uint64_t *)buffer, *payload,
                                                                   payload_dense_words(payload),
                                                                   payload_probe_count(payload), wrong);
    return cudaGetLastError();
}

cudaError_t kernel_fill_inputs(float *inputs, const Collective *call, cudaStream_t stream)
{
    fill_inputs<<<blocks_for(collective_inputs(call)), THREADS, 0, stream>>>(inputs, *call);
    return cudaGetLastError();
}

cudaError_t kernel_check_outputs(const float *outputs, const Collective *call, unsigned long long *wrong,
                                 cudaStream_t stream)
{
    check_outputs<<<blocks_for(collective_outputs(call)), THREADS, 0, stream>>>(outputs, *call, wrong);
    return cudaGetLastError();
}
