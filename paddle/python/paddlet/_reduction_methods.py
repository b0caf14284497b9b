"""The reductions, as methods of tensors and variables."""

from collections.abc import Iterable
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from paddlet._dtypes import DTypeLike
from paddlet._numpy_dispatch import implementation_of

Axis: TypeAlias = SupportsIndex | None
Axes: TypeAlias = Axis | Iterable[SupportsIndex]


class ReductionMethods:
    __slots__ = ()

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
