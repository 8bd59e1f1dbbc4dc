// What a kernel sees of PyTorch. No ATen header is needed, so a kernel compiles in a fraction of a second.
#pragma once

namespace xpu_runtime {

// Half and bfloat16 are computed as Float, and every integer type as Long.
enum class Dtype { Long, Float, Double };

// Contiguous operands, all of one type and length.
struct Launch {
  Dtype dtype;
  long numel;
  void* output;
  const void* inputs[3];
  const double* scalars;
};

// Returns null, or why it cannot run.
using Kernel = const char* (*)(const Launch&);

// Puts `kernel` behind aten::`name` and its in-place and out= variants.
bool register_kernel(const char* name, Kernel kernel);

}  // namespace xpu_runtime
