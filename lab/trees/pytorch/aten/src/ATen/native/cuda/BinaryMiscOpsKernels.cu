#include <ATen/Dispatch.h>
#include <ATen/native/cuda/Loops.cuh>

namespace at::native {

void hypot_kernel_cuda(TensorIteratorBase& iter) {
  AT_DISPATCH_FLOATING_TYPES(iter.dtype(), "hypot_cuda", [&]() {
    gpu_kernel(iter, [] GPU_LAMBDA(scalar_t a, scalar_t b) -> scalar_t {
      return std::hypot(a, b);
    });
  });
}

void xlogy_kernel_cuda(TensorIteratorBase& iter) {
  AT_DISPATCH_FLOATING_TYPES(iter.dtype(), "xlogy_cuda", [&]() {
    gpu_kernel(iter, [] GPU_LAMBDA(scalar_t a, scalar_t b) -> scalar_t {
      if (a == 0 && b == b) {
        return 0;
      }
      return a * std::log(b);
    });
  });
}

REGISTER_DISPATCH(hypot_stub, &hypot_kernel_cuda)
REGISTER_DISPATCH(xlogy_stub, &xlogy_kernel_cuda)

} // namespace at::native
