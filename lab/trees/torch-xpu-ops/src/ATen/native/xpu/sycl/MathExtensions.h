#pragma once

#include <cmath>

namespace at::native::xpu {

template <typename scalar_t>
inline scalar_t logistic(scalar_t x) {
  return 1 / (1 + std::exp(-x));
}

} // namespace at::native::xpu
