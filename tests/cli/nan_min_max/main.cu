// Prints the bits that each form gives for each pair of special values: on the GPU under nvcc, else on the host.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

template <typename T>
unsigned long long bits_of(T value) {
  unsigned long long bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define C10_HOST_DEVICE __host__ __device__
#define GPU_LAMBDA __device__
using Half = __half;
using BFloat16 = __nv_bfloat16;

template <typename T, typename Forms>
__global__ void on_gpu(Forms forms, T a, T b, T* out) {
  forms(a, b, out);
}

template <typename T, typename Forms>
void compute(Forms forms, T a, T b, T* out, int count) {
  T* on_device = nullptr;
  cudaMalloc(&on_device, count * sizeof(T));
  on_gpu<<<1, 1>>>(forms, a, b, on_device);
  cudaMemcpy(out, on_device, count * sizeof(T), cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  if (cudaGetLastError() != cudaSuccess) {
    std::abort();
  }
}
#else
#define C10_HOST_DEVICE
#define GPU_LAMBDA
using Half = _Float16;
using std::max, std::min;

struct BFloat16 {
  BFloat16() = default;
  BFloat16(float value) {
    const auto wide = bits_of(value);
    bits = std::isnan(value) ? wide >> 16 : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }
  operator float() const {
    const uint32_t wide = uint32_t{bits} << 16;
    float value;
    std::memcpy(&value, &wide, sizeof value);
    return value;
  }
  uint16_t bits;
};

struct float4 {
  float x, y, z, w;
};

template <typename T, typename Forms>
void compute(Forms forms, T a, T b, T* out, int) {
  forms(a, b, out);
}
#endif

template <typename T, int kWidth>
struct vec {
  C10_HOST_DEVICE explicit vec(T all) : lanes{all, all, all, all} {}
  C10_HOST_DEVICE vec(T x, T y, T z, T w) : lanes{x, y, z, w} {}
  C10_HOST_DEVICE T& operator[](unsigned lane) { return lanes[lane]; }
  C10_HOST_DEVICE unsigned size() const { return kWidth; }
  T lanes[kWidth];
};

// Standard input holds, for each call of this, a count and that many bit patterns.
template <typename T, typename Forms>
void print_results(const char* label, int count, Forms forms) {
  T values[32], out[32];
  int size = 0;
  unsigned long long bits = 0;
  for (int i = 0; (i > 0 || std::scanf("%d", &size) == 1) && i < size && std::scanf("%llx", &bits) == 1; ++i) {
    std::memcpy(static_cast<void*>(&values[i]), &bits, sizeof(T));
  }
  for (int pair = 0; pair < size * size; ++pair) {
    const T a = values[pair / size], b = values[pair % size];
    compute(forms, a, b, out, count);
    std::printf("%s %llx %llx", label, bits_of(a), bits_of(b));
    std::for_each(out, out + count, [](T result) { std::printf(" %llx", bits_of(result)); });
    std::puts("");
  }
}

#include "rewritten.h"

int main() {
  maximum_kernel();
  minimum_kernel();
}
