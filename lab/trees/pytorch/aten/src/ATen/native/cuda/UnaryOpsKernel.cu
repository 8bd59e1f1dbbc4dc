#include <ATen/Dispatch.h>
#include <ATen/native/cuda/Loops.cuh>

namespace at::native {

void expm1_kernel_cuda(TensorIteratorBase& iter) {
  AT_DISPATCH_FLOATING_TYPES(iter.dtype(), "expm1_cuda", [&]() {
    gpu_kernel(
        iter, [] GPU_LAMBDA(scalar_t x) -> scalar_t { return std::expm1(x); });
  });
}

void sinh_kernel_cuda(TensorIteratorBase& iter) {
  AT_DISPATCH_FLOATING_TYPES(iter.dtype(), "sinh_cuda", [&]() {
    gpu_kernel(
        iter, [] GPU_LAMBDA(scalar_t x) -> scalar_t { return std::sinh(x); });
  });
}

void log1p_kernel_cuda(TensorIteratorBase& iter) {
  AT_DISPATCH_FLOATING_TYPES(iter.dtype(), "log1p_cuda", [&]() {
    gpu_kernel(
        iter, [] GPU_LAMBDA(scalar_t x) -> scalar_t { return std::log1p(x); });
  });
}

REGISTER_DISPATCH(expm1_stub, &expm1_kernel_cuda)
REGISTER_DISPATCH(sinh_stub, &sinh_kernel_cuda)
REGISTER_DISPATCH(log1p_stub, &log1p_kernel_cuda)

} // namespace at::native
