// Every form of a bare max. The test makes the twin for min, and has nightfix rewrite both.
template <typename scalar_t>
C10_HOST_DEVICE void maximum_forms(scalar_t a, scalar_t b, scalar_t* out) {
  *out++ = std::max(a, b);
  *out++ = std::max(scalar_t(0.0f), b);
  *out++ = std::max(a, scalar_t(0.0f));
  *out++ = std::max(scalar_t(NAN), b);
  *out++ = std::max(a, scalar_t(NAN));
  *out++ = std::max(std::max(a, b), scalar_t(1.0f));
  *out++ = std::max(a, b) + scalar_t(1.0f);

  *out = a;
  *out = std::max(*out, b);
  *out = std::max(*out, b);
  ++out;

  const scalar_t lefts[] = {a, b, b}, rights[] = {b, a, a};
  const scalar_t *left = lefts, *right = rights;
  *out++ = std::max(*left++, *right++);
  *out++ = scalar_t(static_cast<float>((left - lefts) + (right - rights)));

  using Vec = vec<scalar_t, 4>;
  const Vec first(a, b, a, b), second(b, a, a, b);
  const Vec results[] = {max(first, second), max(first, Vec(scalar_t(0.0f))), max(Vec(scalar_t(0.0f)), second)};
  for (int i = 0; i < 12; ++i) {
    *out++ = results[i / 4].lanes[i % 4];
  }

  *out++ = std::max(a, scalar_t(-INFINITY));
  *out++ = std::max(scalar_t(INFINITY), b);
  *out++ = std::max(a, scalar_t(-0.0f));
  *out++ = std::max(scalar_t(-0.0f), b);
}

C10_HOST_DEVICE void maximum_forms_of_float4(float a, float b, float* out) {
  const float4 first = {a, b, a, b}, second = {b, a, a, b};
  const float4 result = fmax(first, second);
  out[0] = result.x, out[1] = result.y, out[2] = result.z, out[3] = result.w;
}

C10_HOST_DEVICE void maximum_forms_of_int(int32_t a, int32_t b, int32_t* out) { *out = max(a, b); }

void maximum_kernel() {
  print_results<Half>("max float16", 26, [] GPU_LAMBDA(Half a, Half b, Half* out) { maximum_forms(a, b, out); });
  print_results<BFloat16>("max bfloat16", 26, [] GPU_LAMBDA(BFloat16 a, BFloat16 b, BFloat16* out) { maximum_forms(a, b, out); });
  print_results<float>("max float32", 30, [] GPU_LAMBDA(float a, float b, float* out) {
    maximum_forms(a, b, out);
    maximum_forms_of_float4(a, b, out + 26);
  });
  print_results<double>("max float64", 26, [] GPU_LAMBDA(double a, double b, double* out) { maximum_forms(a, b, out); });
  print_results<int32_t>("max int32", 1, [] GPU_LAMBDA(int32_t a, int32_t b, int32_t* out) { maximum_forms_of_int(a, b, out); });
}
