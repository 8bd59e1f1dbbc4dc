// Elementwise loops: a SYCL kernel under icpx, and a plain loop under g++.
#pragma once

#include <xpu_runtime.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#ifdef SYCL_LANGUAGE_VERSION
#include <sycl/sycl.hpp>
#endif

namespace at::native::xpu {

using ScalarType = xpu_runtime::Dtype;

struct TensorIteratorBase {
  const xpu_runtime::Launch& launch;
  const char* error = nullptr;

  ScalarType dtype() const {
    return launch.dtype;
  }
  double scalar(int index) const {
    return launch.scalars[index];
  }
};

template <typename T, typename Functor>
T apply(const Functor& functor, T a, T b) {
  if constexpr (std::is_invocable_v<Functor, T>) {
    return functor(a);
  } else {
    return functor(a, b);
  }
}

template <typename T, typename Functor>
void launch_kernel(const xpu_runtime::Launch& launch, Functor functor) {
  T* out = static_cast<T*>(launch.output);
  const T* a = static_cast<const T*>(launch.inputs[0]);
  const T* b = launch.inputs[1] ? static_cast<const T*>(launch.inputs[1]) : a;
#ifdef SYCL_LANGUAGE_VERSION
  const sycl::range<1> range(launch.numel);
  sycl::buffer<T> out_buffer(out, range), a_buffer(a, range),
      b_buffer(b, range);
  sycl::queue().submit([&](sycl::handler& handler) {
    sycl::accessor to(out_buffer, handler, sycl::write_only);
    sycl::accessor left(a_buffer, handler, sycl::read_only);
    sycl::accessor right(b_buffer, handler, sycl::read_only);
    handler.parallel_for(range, [=](sycl::id<1> i) {
      to[i] = apply<T>(functor, left[i], right[i]);
    });
  });
#else
  for (long i = 0; i < launch.numel; ++i) {
    out[i] = apply<T>(functor, a[i], b[i]);
  }
#endif
}

template <typename T, typename Functor, typename... Operands>
T result_of(T (Functor::*)(Operands...) const);

template <typename Functor>
void gpu_kernel(TensorIteratorBase& iter, Functor functor) {
  launch_kernel<decltype(result_of(&Functor::operator()))>(
      iter.launch, functor);
}

} // namespace at::native::xpu

#define AT_DISPATCH_CASE(TYPE, NAME, T, ...) \
  if (TYPE == ScalarType::NAME) {            \
    using scalar_t = T;                      \
    __VA_ARGS__();                           \
  } else

#define AT_DISPATCH_FLOATING_TYPES(TYPE, NAME, ...)   \
  AT_DISPATCH_CASE(TYPE, Float, float, __VA_ARGS__)   \
  AT_DISPATCH_CASE(TYPE, Double, double, __VA_ARGS__) \
  iter.error = "\"" NAME "\" not implemented for 'Long'"

#define AT_DISPATCH_ALL_TYPES(TYPE, NAME, ...)    \
  AT_DISPATCH_CASE(TYPE, Long, long, __VA_ARGS__) \
  AT_DISPATCH_FLOATING_TYPES(TYPE, NAME, __VA_ARGS__)

#define REGISTER_XPU_DISPATCH(NAME, KERNEL)                           \
  static const bool NAME##_registered = xpu_runtime::register_kernel( \
      #NAME, [](const xpu_runtime::Launch& launch) {                  \
        TensorIteratorBase iter{launch};                              \
        (KERNEL)(iter);                                               \
        return iter.error;                                            \
      })
