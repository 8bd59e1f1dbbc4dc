#include <ATen/native/xpu/sycl/Loops.h>

namespace at::native::xpu {

template <typename scalar_t>
struct MaximumFunctor {
  scalar_t operator()(scalar_t a, scalar_t b) const {
    return (a > b || a != a) ? a : b;
  }
};

void maximum_kernel(TensorIteratorBase& iter) {
  AT_DISPATCH_ALL_TYPES(iter.dtype(), "maximum_xpu", [&]() {
    gpu_kernel(iter, MaximumFunctor<scalar_t>());
  });
}

template <typename scalar_t>
struct MinimumFunctor {
  scalar_t operator()(scalar_t a, scalar_t b) const {
    return (a < b || a != a) ? a : b;
  }
};

void minimum_kernel(TensorIteratorBase& iter) {
  AT_DISPATCH_ALL_TYPES(iter.dtype(), "minimum_xpu", [&]() {
    gpu_kernel(iter, MinimumFunctor<scalar_t>());
  });
}

template <typename scalar_t>
struct FmaxFunctor {
  scalar_t operator()(scalar_t a, scalar_t b) const {
    return std::fmax(a, b);
  }
};

void fmax_kernel(TensorIteratorBase& iter) {
  AT_DISPATCH_ALL_TYPES(iter.dtype(), "fmax_xpu", [&]() {
    gpu_kernel(iter, FmaxFunctor<scalar_t>());
  });
}

template <typename scalar_t>
struct FminFunctor {
  scalar_t operator()(scalar_t a, scalar_t b) const {
    return std::fmin(a, b);
  }
};

void fmin_kernel(TensorIteratorBase& iter) {
  AT_DISPATCH_ALL_TYPES(iter.dtype(), "fmin_xpu", [&]() {
    gpu_kernel(iter, FminFunctor<scalar_t>());
  });
}

REGISTER_XPU_DISPATCH(maximum, &maximum_kernel);
REGISTER_XPU_DISPATCH(minimum, &minimum_kernel);
REGISTER_XPU_DISPATCH(fmax, &fmax_kernel);
REGISTER_XPU_DISPATCH(fmin, &fmin_kernel);

} // namespace at::native::xpu
