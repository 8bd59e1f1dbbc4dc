"""The bindings that an XPU build adds to torch._C, for a device that lives in host memory."""

import os
from types import SimpleNamespace

import torch

PROPERTIES = SimpleNamespace(
    name="Host memory",
    platform_name="host",
    type="cpu",
    architecture=0,
    device_id=0,
    driver_version="0",
    version="0",
    total_memory=1 << 32,
    has_fp16=True,
    has_fp64=True,
    has_atomic64=True,
    has_bfloat16_conversions=True,
    has_subgroup_2d_block_io=False,
    has_subgroup_matrix_multiply_accumulate=False,
    has_subgroup_matrix_multiply_accumulate_tensor_float32=False,
)

# As with a real driver, a process that has so much as counted devices leaves its forks without one.
_driver_owner = None


def _count_devices():
    global _driver_owner
    _driver_owner = _driver_owner or os.getpid()
    return int("0" in os.environ.get("ZE_AFFINITY_MASK", "0").split(","))


def _is_in_bad_fork():
    return _driver_owner not in (None, os.getpid())


def _initialize():
    if _count_devices() == 0:
        raise RuntimeError("No XPU devices are available.")


def install():
    if not os.path.exists(os.path.join(os.path.dirname(torch.__file__), "lib", "libtorch_xpu.so")):
        return
    from torch import xpu

    bindings = torch._C
    bindings._has_xpu = True
    bindings._xpu_init = _initialize
    bindings._xpu_getDeviceCount = _count_devices
    bindings._xpu_isInBadFork = xpu._is_in_bad_fork = _is_in_bad_fork
    bindings._xpu_getDevice = lambda: 0
    bindings._xpu_getArchFlags = lambda: None
    bindings._xpu_getCurrentRawStream = lambda device: 0
    bindings._xpu_setDevice = bindings._xpu_synchronize = lambda device: None
    bindings._xpu_emptyCache = lambda: None
    xpu._exchange_device = xpu._maybe_exchange_device = lambda device: 0
    xpu._get_device_properties = lambda device: PROPERTIES
    xpu.default_generators = (torch._C.default_generator,)
