"""The array API standard's functions of data types."""

import dataclasses
import functools
from collections.abc import Iterable
from typing import Any

import numpy as np

from paddlet import _core, _dtypes
from paddlet._dtypes import DTypeLike
from paddlet._numbers import Number, is_number

# The bits of the fraction and of the exponent.
_FLOAT_BITS = {"float16": (10, 5), "bfloat16": (7, 8), "float32": (23, 8), "float64": (52, 11)}

_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "",
    "numeric": "iuf",
}


@dataclasses.dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    smallest_subnormal: float
    dtype: Any

    @property
    def tiny(self) -> float:
        return self.smallest_normal


def _name_of(given: Any) -> str:
    """For a type or an array."""
    is_array = hasattr(given, "shape") and not isinstance(given, type | np.dtype)
    return _dtypes.name_of(given.dtype if is_array else given)


def finfo(type: Any, /) -> FloatInfo:
    """The limits of a float type, or of an array's, as Python numbers.

    >>> pl.finfo("bfloat16").eps
    0.0078125
    """
    name = _name_of(type)
    if name not in _FLOAT_BITS:
        raise ValueError(f"the type is {name}; expected a float")
    fraction, exponent = _FLOAT_BITS[name]
    eps, highest = 2.0**-fraction, 2 ** (exponent - 1) - 1
    most, least = (2 - eps) * 2.0**highest, 2.0 ** (1 - highest)
    bits = 1 + fraction + exponent
    return FloatInfo(bits, eps, most, -most, least, least * eps, _dtypes.dtype_of(name))


def iinfo(type: Any, /) -> Any:
    """The limits of an integer type, or of an array's."""
    return np.iinfo(np.dtype(_name_of(type)))


def isdtype(dtype: DTypeLike, kind: Any) -> bool:
    """Whether the type is that one, of a kind such as "integral", or any in a tuple of those."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    name = _dtypes.name_of(dtype)
    if isinstance(kind, str) and kind in _KINDS:
        return ("f" if "float" in name else name[0]) in _KINDS[kind]
    return name == _dtypes.name_of(kind)


def can_cast(from_: Any, to: DTypeLike, /) -> bool:
    """NumPy's rule "safe", for a type or an array."""
    source, target = _name_of(from_), _dtypes.name_of(to)
    if "bfloat16" not in (source, target):
        return bool(np.can_cast(source, target))
    return source in ("bool", "int8", "uint8", target) or target in ("float32", "float64")


def result_type_name(operands: Iterable[Any]) -> str:
    listed = list(operands)
    names = [_name_of(each) for each in listed if not is_number(each)]
    name = functools.reduce(_core.promote, names, "bool")
    kinds = {x._kind if type(x) is Number else type(x) for x in listed if is_number(x)}
    if float in kinds and "float" not in name:
        return "float32" if names else "float64"
    return "int64" if int in kinds and name == "bool" else name


def result_type(*arrays_and_dtypes: Any) -> Any:
    """The type that arithmetic on these arrays, types and numbers gives.

    >>> pl.result_type(pl.int8, pl.uint8, 1)
    dtype('int16')
    """
    if not arrays_and_dtypes:
        raise ValueError("got no arrays or types; expected one or more")
    return _dtypes.dtype_of(result_type_name(arrays_and_dtypes))
