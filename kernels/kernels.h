/* The CUDA kernels, for C. Each call queues one on `stream`, for the present device. Buffers are aligned to
 * 16 bytes, and `wrong` is a counter in device memory that a check adds to. */
#pragma once

#include "kernels/collective.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t kernel_fill_payload(void *buffer, const Payload *payload, cudaStream_t stream);
cudaError_t kernel_check_payload(const void *buffer, const Payload *payload, unsigned long long *wrong,
                                 cudaStream_t stream);

cudaError_t kernel_fill_inputs(float *inputs, const Collective *call, cudaStream_t stream);
cudaError_t kernel_check_outputs(const float *outputs, const Collective *call, unsigned long long *wrong,
                                 cudaStream_t stream);

#ifdef __cplusplus
}
#endif
