"""Shapes as users write them."""

import operator
from collections.abc import Iterable
from typing import NoReturn, SupportsIndex, TypeAlias

ShapeLike: TypeAlias = SupportsIndex | Iterable[SupportsIndex]


def as_size(size: SupportsIndex) -> int:
    index = operator.index(size)
    if abs(index) >= 2**63:
        raise ValueError(f"the size {index} does not fit in 64 bits")
    return index


def as_shape(shape: ShapeLike) -> tuple[int, ...]:
    """Takes `3` for `(3,)`."""
    if isinstance(shape, Iterable) and getattr(shape, "ndim", 1) != 0:
        return tuple(map(as_size, shape))
    return (as_size(shape),)  # type: ignore[arg-type]


def as_spread_shape(arguments: tuple[ShapeLike, ...]) -> tuple[int, ...]:
    """For a method that takes both `f(2, 3)` and `f((2, 3))`."""
    return as_shape(arguments[0] if len(arguments) == 1 else arguments)  # type: ignore[arg-type]


def as_order(arguments: tuple[ShapeLike | None, ...], rank: int) -> list[int]:
    """The axes that `transpose` is given, from the front. With none, all in reverse."""
    given = tuple(axis for axis in arguments if axis is not None)
    order = as_spread_shape(given) if given else range(rank)[::-1]
    return [axis + rank if axis < 0 else axis for axis in order]


class TracedSize:
    """A size that a traced function must not use, since one trace serves all sizes."""

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError(
            "a size is not known while @jit traces a function, because the trace serves every "
            "size; pass it as an argument, or use zeros_like, or -1 in reshape"
        )

    __bool__ = __index__ = __int__ = __float__ = __neg__ = _refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _refuse
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = _refuse

    def __repr__(self) -> str:
        return "?"
