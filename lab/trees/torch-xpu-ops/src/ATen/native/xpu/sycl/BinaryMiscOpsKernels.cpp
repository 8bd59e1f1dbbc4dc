#include <ATen/native/xpu/sycl/Loops.h>

namespace at::native::xpu {

template <typename scalar_t>
struct HypotFunctor {
  scalar_t operator()(scalar_t a, scalar_t b) const {
    return std::hypot(a, b);
  }
};

void hypot_kernel(TensorIteratorBase& iter) {
  AT_DISPATCH_FLOATING_TYPES(iter.dtype(), "hypot_xpu", [&]() {
    gpu_kernel(iter, HypotFunctor<scalar_t>());
  });
}

template <typename scalar_t>
struct XlogyFunctor {
  scalar_t operator()(scalar_t a, scalar_t b) const {
    if (a == 0 && b == b) {
      return 0;
    }
    return a * std::log(b);
  }
};

void xlogy_kernel(TensorIteratorBase& iter) {
  AT_DISPATCH_FLOATING_TYPES(iter.dtype(), "xlogy_xpu", [&]() {
    gpu_kernel(iter, XlogyFunctor<scalar_t>());
  });
}

REGISTER_XPU_DISPATCH(hypot, &hypot_kernel);
REGISTER_XPU_DISPATCH(xlogy, &xlogy_kernel);

} // namespace at::native::xpu
