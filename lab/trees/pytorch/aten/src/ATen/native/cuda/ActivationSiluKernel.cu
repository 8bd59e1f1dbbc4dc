#include <ATen/Dispatch.h>
#include <ATen/native/cuda/Loops.cuh>

namespace at::native {

void silu_kernel_cuda(TensorIteratorBase& iter) {
  AT_DISPATCH_FLOATING_TYPES(iter.dtype(), "silu_cuda", [&]() {
    gpu_kernel(iter, [] GPU_LAMBDA(scalar_t x) -> scalar_t {
      return x / (1 + std::exp(-x));
    });
  });
}

REGISTER_DISPATCH(silu_stub, &silu_kernel_cuda)

} // namespace at::native
