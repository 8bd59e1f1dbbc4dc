// Host memory registered as the XPU device of a PyTorch that was built without one.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/detail/XPUHooksInterface.h>
#include <ATen/native/CPUFallback.h>
#include <ATen/ops/_reshape_alias_native.h>
#include <ATen/ops/as_strided_native.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/set_native.h>
#include <ATen/ops/unfold_native.h>
#include <ATen/ops/view_as_complex_native.h>
#include <ATen/ops/view_as_real_native.h>
#include <ATen/ops/view_native.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <c10/core/impl/alloc_cpu.h>
#include <torch/library.h>

#include <cstring>

#include "xpu_runtime.h"

namespace {

using at::Tensor;
using std::optional;

const c10::Device kDevice(c10::kXPU, 0);
constexpr c10::DispatchKeySet kKeys(c10::DispatchKey::XPU);

struct HostAllocator final : c10::Allocator {
  c10::DataPtr allocate(size_t size) override {
    void* data = c10::alloc_cpu(size);
    return {data, data, &c10::free_cpu, kDevice};
  }
  c10::DeleterFnPtr raw_deleter() const override { return &c10::free_cpu; }
  void copy_data(void* to, const void* from, size_t size) const override { std::memcpy(to, from, size); }
};
HostAllocator allocator;
const c10::AllocatorRegisterer<c10::kXPU> allocator_registration(&allocator);

// One device with one stream, on which all work is done by the time it is queued.
struct SynchronousGuard final : c10::impl::DeviceGuardImplInterface {
  c10::DeviceType type() const override { return c10::kXPU; }
  c10::DeviceIndex deviceCount() const noexcept override { return 1; }
  c10::Device getDevice() const override { return kDevice; }
  c10::Device exchangeDevice(c10::Device) const override { return kDevice; }
  void setDevice(c10::Device) const override {}
  void uncheckedSetDevice(c10::Device) const noexcept override {}
  c10::Stream getStream(c10::Device) const override { return c10::Stream(c10::Stream::DEFAULT, kDevice); }
  c10::Stream getDefaultStream(c10::Device device) const override { return getStream(device); }
  c10::Stream exchangeStream(c10::Stream stream) const override { return stream; }
  void record(void**, const c10::Stream&, c10::DeviceIndex, c10::EventFlag) const override {}
  void block(void*, const c10::Stream&) const override {}
  bool queryEvent(void*) const override { return true; }
  bool queryStream(const c10::Stream&) const override { return true; }
  void synchronizeStream(const c10::Stream&) const override {}
  void synchronizeDevice(c10::DeviceIndex) const override {}
};
C10_REGISTER_GUARD_IMPL(XPU, SynchronousGuard);

// The same memory, seen as a CPU tensor.
Tensor on_host(const Tensor& tensor) {
  if (tensor.is_cpu()) return tensor;
  Tensor view = at::from_blob(const_cast<void*>(tensor.const_data_ptr()), tensor.sizes(), tensor.strides(),
                              tensor.options().device(at::kCPU));
  view._set_conj(tensor.is_conj());
  view._set_neg(tensor.is_neg());
  return view;
}

Tensor empty(c10::IntArrayRef sizes, optional<at::ScalarType> dtype, optional<at::Layout>, optional<at::Device>,
             optional<bool>, optional<at::MemoryFormat> format) {
  return at::detail::empty_generic(sizes, &allocator, kKeys, c10::dtype_or_default(dtype), format);
}

Tensor empty_strided(c10::IntArrayRef sizes, c10::IntArrayRef strides, optional<at::ScalarType> dtype,
                     optional<at::Layout>, optional<at::Device>, optional<bool>) {
  return at::detail::empty_strided_generic(sizes, strides, &allocator, kKeys, c10::dtype_or_default(dtype));
}

const Tensor& resize(const Tensor& tensor, c10::IntArrayRef sizes, optional<at::MemoryFormat> format) {
  c10::TensorImpl* impl = tensor.unsafeGetTensorImpl();
  if (impl->sizes() != sizes) {
    impl->set_sizes_contiguous(sizes);
    c10::StorageImpl* storage = tensor.storage().unsafeGetStorageImpl();
    const size_t needed = (tensor.numel() + tensor.storage_offset()) * tensor.element_size();
    if (tensor.numel() > 0 && needed > storage->nbytes()) {
      c10::DataPtr larger = allocator.allocate(needed);
      if (storage->nbytes() > 0) std::memcpy(larger.get(), storage->data(), storage->nbytes());
      storage->set_data_ptr_noswap(std::move(larger));
      storage->set_nbytes(needed);
    }
  }
  if (format) impl->empty_tensor_restride(*format);
  return tensor;
}

Tensor copy_from(const Tensor& from, const Tensor& to, bool /*non_blocking*/) {
  if (to.numel() > 0) on_host(to).copy_(on_host(from));
  return to;
}

Tensor& copy(Tensor& to, const Tensor& from, bool non_blocking) {
  copy_from(from, to, non_blocking);
  return to;
}

Tensor copy_and_resize(const Tensor& from, const Tensor& to) {
  return copy_from(from, to.resize_(from.sizes()), false);
}

at::Scalar item(const Tensor& tensor) { return on_host(tensor).item(); }

void run_on_cpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) { at::native::cpu_fallback(op, stack); }

// Puts a kernel of torch-xpu-ops behind an operator. The CPU's operator checks the arguments and shapes the
// result; the kernel then computes every element of it.
class Elementwise final : public c10::OperatorKernel {
 public:
  explicit Elementwise(xpu_runtime::Kernel kernel) : kernel_(kernel) {}

  void operator()(const c10::OperatorHandle& op, c10::DispatchKeySet, torch::jit::Stack* stack) const {
    const auto& parameters = op.schema().arguments();
    const auto arguments = torch::jit::last(*stack, parameters.size());
    std::vector<Tensor> inputs;
    std::vector<double> scalars;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].is_out()) continue;
      if (arguments[i].isTensor()) inputs.push_back(on_host(arguments[i].toTensor()).clone());
      if (arguments[i].isScalar()) scalars.push_back(arguments[i].toScalar().toDouble());
    }
    run_on_cpu(op, stack);

    const Tensor result = on_host(stack->back().toTensor());
    if (result.is_complex() || result.numel() == 0) return;
    const auto [computed_as, dtype] = computation_type(result);
    Tensor output = result.new_empty(result.sizes(), computed_as);
    xpu_runtime::Launch launch{dtype, output.numel(), output.data_ptr(), {}, scalars.data()};
    for (size_t i = 0; i < inputs.size(); ++i) {
      inputs[i] = inputs[i].to(computed_as).expand(result.sizes()).contiguous();
      launch.inputs[i] = inputs[i].data_ptr();
    }
    if (const char* error = kernel_(launch)) TORCH_CHECK_NOT_IMPLEMENTED(false, error);
    result.copy_(output);
  }

 private:
  static std::pair<at::ScalarType, xpu_runtime::Dtype> computation_type(const Tensor& result) {
    if (!result.is_floating_point()) return {at::kLong, xpu_runtime::Dtype::Long};
    if (result.scalar_type() == at::kDouble) return {at::kDouble, xpu_runtime::Dtype::Double};
    return {at::kFloat, xpu_runtime::Dtype::Float};
  }

  xpu_runtime::Kernel kernel_;
};

}  // namespace

bool xpu_runtime::register_kernel(const char* name, Kernel kernel) {
  static auto* const library =
      new torch::Library(torch::Library::IMPL, "aten", c10::DispatchKey::XPU, __FILE__, __LINE__);
  for (const std::string& variant : {std::string(name), std::string(name) + "_"}) {
    for (const std::string overload : {"", "Tensor", "out", "OutTensor"}) {
      if (!c10::Dispatcher::singleton().findSchema({"aten::" + variant, overload})) continue;
      library->impl((overload.empty() ? variant : variant + "." + overload).c_str(),
                    torch::CppFunction::makeFromBoxedFunctor(std::make_unique<Elementwise>(kernel)));
    }
  }
  return true;
}

TORCH_LIBRARY_IMPL(aten, XPU, m) {
  m.impl("empty.memory_format", empty);
  m.impl("empty_strided", empty_strided);
  m.impl("resize_", resize);
  m.impl("copy_", copy);
  m.impl("_copy_from", copy_from);
  m.impl("_copy_from_and_resize", copy_and_resize);
  m.impl("_local_scalar_dense", item);
  m.impl("as_strided", at::native::as_strided_tensorimpl);
  m.impl("view", at::native::view);
  m.impl("_reshape_alias", at::native::_reshape_alias);
  m.impl("unfold", at::native::unfold);
  m.impl("view_as_real", at::native::view_as_real);
  m.impl("view_as_complex", at::native::view_as_complex);
  m.impl("set_.source_Storage", static_cast<Tensor& (*)(Tensor&, at::Storage)>(at::native::set_));
  m.impl("set_.source_Storage_storage_offset", at::native::set_storage_cpu_);
}

TORCH_LIBRARY_IMPL(_, XPU, m) { m.fallback(torch::CppFunction::makeFromBoxedFunction<&run_on_cpu>()); }

namespace at {

struct HostHooks final : XPUHooksInterface {
  void init() const override {}
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasXPU() const override { return true; }
  bool hasPrimaryContext(DeviceIndex) const override { return true; }
  DeviceIndex deviceCount() const override { return 1; }
  DeviceIndex getNumGPUs() const override { return 1; }
  DeviceIndex current_device() const override { return 0; }
  DeviceIndex getCurrentDevice() const override { return 0; }
  void deviceSynchronize(DeviceIndex) const override {}
  std::string showConfig() const override { return ""; }
  Allocator* getPinnedMemoryAllocator() const override { return c10::GetAllocator(kCPU); }
  const Generator& getDefaultGenerator(DeviceIndex) const override { return detail::getDefaultCPUGenerator(); }
};
C10_REGISTER_CLASS(XPUHooksRegistry, XPUHooks, HostHooks)

}  // namespace at
