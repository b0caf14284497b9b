"""Data types. Users see NumPy's; the extension sees their names."""

import functools
from typing import Any, TypeAlias

import numpy as np

from paddlet import _core

DTypeLike: TypeAlias = str | type | np.dtype[Any]

NAMES = [
    "bool",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *("float16", "bfloat16", "float32", "float64"),
]


def name_of(dtype: DTypeLike) -> str:
    """The extension's name for anything that `numpy.dtype` understands."""
    if isinstance(dtype, str) and dtype in NAMES:
        return dtype
    try:
        name = _numpys_name(np.dtype(dtype))
    except TypeError:
        name = str(dtype)
        raise TypeError(f"{name!r} is not a dtype{_core.suggest(name, NAMES)}") from None
    if name not in NAMES:
        raise TypeError(f"Paddlet has no dtype {name}; expected bool, an integer or a float")
    return name


@functools.lru_cache(maxsize=64)  # NumPy takes longer over this than a small op does.
def _numpys_name(dtype: np.dtype[Any]) -> str:
    return dtype.name


def size_of(name: str) -> int:
    """In bytes."""
    return 2 if name == "bfloat16" else np.dtype(name).itemsize


def kind_of(name: str) -> int:
    """0 for bool, 1 for an integer and 2 for a float: the order of promotion."""
    return 2 if "float" in name else 1 if "int" in name else 0


@functools.cache
def dtype_of(name: str) -> np.dtype[Any] | str:
    """NumPy's dtype. Without ml_dtypes there is none for bfloat16, and its name stands in."""
    if name != "bfloat16":
        return np.dtype(name)
    try:
        import ml_dtypes  # Only now: it would slow down `import paddlet`.
    except ImportError:
        return name
    dtype: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
    return dtype
