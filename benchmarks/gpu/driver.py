"""A stopwatch and a plain copy, straight from NVIDIA's driver, so that they favour no library."""

import ctypes
from collections.abc import Callable
from typing import Any

_LEGACY_STREAM = ctypes.c_void_p(1)


class Gpu:
    """The first one."""

    def __init__(self) -> None:
        self._driver = ctypes.CDLL("libcuda.so.1")
        self._call("cuInit", 0)
        self._call("cuCtxSetCurrent", self._make("cuDevicePrimaryCtxRetain", 0))
        self._start, self._stop = (self._make("cuEventCreate", 0) for _ in range(2))

    @property
    def name(self) -> str:
        name = ctypes.create_string_buffer(256)
        self._call("cuDeviceGetName", name, len(name), 0)
        return name.value.decode()

    def seconds(self, work: Callable[[], object]) -> float:
        """Between two events on the legacy stream, which waits for every blocking stream."""
        self._call("cuCtxSynchronize")
        self._call("cuEventRecord", self._start, _LEGACY_STREAM)
        work()
        self._call("cuEventRecord", self._stop, _LEGACY_STREAM)
        self._call("cuEventSynchronize", self._stop)
        milliseconds = ctypes.c_float()
        self._call("cuEventElapsedTime", ctypes.byref(milliseconds), self._start, self._stop)
        return milliseconds.value / 1000

    def copier(self, data: bytes, repeats: int) -> Callable[[], None]:
        """Copies `data`, so many times over, from one place on the GPU to another."""
        size = ctypes.c_size_t(len(data) * repeats)
        source, target = (self._make("cuMemAlloc_v2", size) for _ in range(2))
        for offset in range(0, size.value, len(data)):
            address = ctypes.c_void_p((source.value or 0) + offset)
            self._call("cuMemcpyHtoD_v2", address, data, ctypes.c_size_t(len(data)))
        return lambda: self._call("cuMemcpyDtoDAsync_v2", target, source, size, _LEGACY_STREAM)

    def _make(self, function: str, *arguments: Any) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        self._call(function, ctypes.byref(handle), *arguments)
        return handle

    def _call(self, function: str, *arguments: Any) -> None:
        if status := getattr(self._driver, function)(*arguments):
            raise RuntimeError(f"{function} failed with CUDA error {status}")
