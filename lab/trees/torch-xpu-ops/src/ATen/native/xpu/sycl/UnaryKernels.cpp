#include <ATen/native/xpu/sycl/Loops.h>

namespace at::native::xpu {

template <typename scalar_t>
struct Expm1Functor {
  scalar_t operator()(scalar_t x) const {
    return std::expm1(x);
  }
};

void expm1_kernel(TensorIteratorBase& iter) {
  AT_DISPATCH_FLOATING_TYPES(iter.dtype(), "expm1_xpu", [&]() {
    gpu_kernel(iter, Expm1Functor<scalar_t>());
  });
}

template <typename scalar_t>
struct SinhFunctor {
  scalar_t operator()(scalar_t x) const {
    return std::sinh(x);
  }
};

void sinh_kernel(TensorIteratorBase& iter) {
  AT_DISPATCH_FLOATING_TYPES(iter.dtype(), "sinh_xpu", [&]() {
    gpu_kernel(iter, SinhFunctor<scalar_t>());
  });
}

template <typename scalar_t>
struct Log1PFunctor {
  scalar_t operator()(scalar_t x) const {
    return std::log1p(x);
  }
};

void log1p_kernel(TensorIteratorBase& iter) {
  AT_DISPATCH_FLOATING_TYPES(iter.dtype(), "log1p_xpu", [&]() {
    gpu_kernel(iter, Log1PFunctor<scalar_t>());
  });
}

REGISTER_XPU_DISPATCH(expm1, &expm1_kernel);
REGISTER_XPU_DISPATCH(sinh, &sinh_kernel);
REGISTER_XPU_DISPATCH(log1p, &log1p_kernel);

} // namespace at::native::xpu
