"""The methods that tensors and variables share. Most call the function of the same name."""

import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from paddlet import _dtypes
from paddlet._dtypes import DTypeLike
from paddlet._numpy_dispatch import implementation_of

Axis: TypeAlias = SupportsIndex | None
Axes: TypeAlias = Axis | Iterable[SupportsIndex]


_API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12")


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        return implementation_of(function)(self, *args, **kwargs)

    method.__name__, method.__doc__ = function.__name__, f"See `paddlet.{function.__name__}`."
    return method


class ArrayMethods:
    __slots__ = ()

    argsort = _method(np.argsort)
    clip = _method(np.clip)
    cumprod = _method(np.cumprod)
    diagonal = _method(np.diagonal)
    dot = _method(np.dot)
    nonzero = _method(np.nonzero)
    ravel = _method(np.ravel)
    repeat = _method(np.repeat)
    round = _method(np.round)
    searchsorted = _method(np.searchsorted)
    squeeze = _method(np.squeeze)
    std = _method(np.std)
    swapaxes = _method(np.swapaxes)
    take = _method(np.take)
    trace = _method(np.trace)
    var = _method(np.var)

    def __array_namespace__(self, *, api_version: str | None = None) -> ModuleType:
        if api_version not in (None, *_API_VERSIONS):
            raise ValueError(f"api_version is {api_version!r}; expected one of {_API_VERSIONS}")
        return sys.modules["paddlet"]

    @property
    def itemsize(self: Any) -> int:
        """The bytes of one element."""
        return _dtypes.size_of(self._type_name)

    @property
    def nbytes(self: Any) -> Any:
        """The bytes of all the elements."""
        return self.size * self.itemsize

    @property
    def mT(self) -> Any:
        """A view with the last two axes swapped."""
        return implementation_of(np.matrix_transpose)(self)

    @property
    def real(self) -> Any:
        """See `paddlet.real`."""
        return self

    @property
    def imag(self) -> Any:
        """See `paddlet.imag`."""
        return implementation_of(np.imag)(self)

    def conj(self) -> Any:
        """See `paddlet.conj`."""
        return implementation_of(np.conj)(self)

    def flatten(self: Any) -> Any:
        """A copy of the elements, as a vector."""
        return self.reshape(self.size, copy=True)

    def fill(self: Any, value: Any) -> None:
        """Sets every element."""
        self[...] = value

    def sort(self: Any, axis: SupportsIndex = -1, **options: Any) -> None:
        """Sorts in place; see `paddlet.sort`."""
        self[...] = implementation_of(np.sort)(self, axis, **options)

    def sum(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
    ) -> Any:
        """See `paddlet.sum`."""
        return implementation_of(np.sum)(self, axis, dtype, out, keepdims)

    def prod(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
    ) -> Any:
        """See `paddlet.prod`."""
        return implementation_of(np.prod)(self, axis, dtype, out, keepdims)

    def mean(
        self,
        axis: Axes = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
    ) -> Any:
        """See `paddlet.mean`."""
        return implementation_of(np.mean)(self, axis, dtype, out, keepdims)

    def max(self, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
        """See `paddlet.max`."""
        return implementation_of(np.max)(self, axis, out, keepdims)

    def min(self, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
        """See `paddlet.min`."""
        return implementation_of(np.min)(self, axis, out, keepdims)

    def all(self, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
        """See `paddlet.all`."""
        return implementation_of(np.all)(self, axis, out, keepdims)

    def any(self, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Any:
        """See `paddlet.any`."""
        return implementation_of(np.any)(self, axis, out, keepdims)

    def argmax(self, axis: Axis = None, out: Any = None, *, keepdims: bool = False) -> Any:
        """See `paddlet.argmax`."""
        return implementation_of(np.argmax)(self, axis, out, keepdims=keepdims)

    def argmin(self, axis: Axis = None, out: Any = None, *, keepdims: bool = False) -> Any:
        """See `paddlet.argmin`."""
        return implementation_of(np.argmin)(self, axis, out, keepdims=keepdims)

    def cumsum(self, axis: Axis = None, dtype: DTypeLike | None = None, out: Any = None) -> Any:
        """See `paddlet.cumsum`."""
        return implementation_of(np.cumsum)(self, axis, dtype, out)
