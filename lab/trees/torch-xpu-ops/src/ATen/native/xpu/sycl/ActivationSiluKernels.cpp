#include <ATen/native/xpu/sycl/Loops.h>
#include <ATen/native/xpu/sycl/MathExtensions.h>

namespace at::native::xpu {

template <typename scalar_t>
struct SiluFunctor {
  scalar_t operator()(scalar_t x) const {
    return x * logistic(x);
  }
};

void silu_kernel(TensorIteratorBase& iter) {
  AT_DISPATCH_FLOATING_TYPES(iter.dtype(), "silu_xpu", [&]() {
    gpu_kernel(iter, SiluFunctor<scalar_t>());
  });
}

REGISTER_XPU_DISPATCH(silu, &silu_kernel);

} // namespace at::native::xpu
