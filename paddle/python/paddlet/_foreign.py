"""Finds the memory behind other libraries' arrays, and behind lists."""

from typing import Any

import numpy as np

from paddlet import _dlpack, _dtypes

_NUMPY_PROTOCOLS = ("__array_interface__", "__array_struct__")


def expose(obj: Any, for_writing: bool) -> tuple[object, bool] | None:
    """A buffer or DLPack capsule, and whether it holds bfloat16 as uint16.

    None if `obj` is no kind of array. The extension calls this for all but plain NumPy arrays.
    """
    if type(obj).__name__ == "PyCapsule":
        return obj, False
    if isinstance(obj, np.ndarray | np.generic):
        if hasattr(obj, "mask"):
            raise TypeError("a masked array would lose its mask; pass array.filled(value)")
    elif hasattr(obj, "__dlpack__") and not any(hasattr(obj, name) for name in _NUMPY_PROTOCOLS):
        return _dlpack.capsule_of(obj), False
    if for_writing and not isinstance(obj, np.ndarray):
        try:
            obj = memoryview(obj)  # NumPy would copy anything else, and the result be lost.
        except TypeError:
            return None

    array = np.asarray(obj)
    if array.dtype.kind == "O" and any(map(_is_too_large, array.flat)):
        raise OverflowError("a Python int does not fit in 64 bits")
    if array.ndim == 0 and array.dtype.kind in "OSU" and not isinstance(obj, np.ndarray):
        return None
    if _dtypes.name_of(array.dtype) == "bfloat16":
        return array.view(np.dtype(np.uint16).newbyteorder(array.dtype.byteorder)), True
    return array, False


def _is_too_large(element: object) -> bool:
    return isinstance(element, int) and not -(2**63) <= element < 2**64
