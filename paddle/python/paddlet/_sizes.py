"""Shapes as users write them."""

import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex, TypeAlias

from paddlet._numbers import Number

ShapeLike: TypeAlias = SupportsIndex | Iterable[SupportsIndex]


def as_size(size: SupportsIndex) -> int:
    index = operator.index(size)
    if abs(index) >= 2**63:
        raise ValueError(f"the size {index} does not fit in 64 bits")
    return index


def as_shape(shape: ShapeLike) -> tuple[int, ...]:
    """Takes `3` for `(3,)`."""
    return tuple(map(as_size, as_symbolic_shape(shape)))


def spread(arguments: tuple[Any, ...]) -> Any:
    """For a method that takes both `f(2, 3)` and `f((2, 3))`."""
    return arguments[0] if len(arguments) == 1 else arguments


def as_order(arguments: tuple[ShapeLike | None, ...], rank: int) -> list[int]:
    """The axes that `transpose` is given, from the front. With none, all in reverse."""
    given = tuple(axis for axis in arguments if axis is not None)
    order = as_shape(spread(given)) if given else range(rank)[::-1]
    return [axis + rank if axis < 0 else axis for axis in order]


def as_symbolic_shape(shape: ShapeLike) -> tuple[Any, ...]:
    """As `as_shape`, but a size that is known only in the run stays so."""
    is_many = isinstance(shape, Iterable) and getattr(shape, "ndim", 1) != 0
    sizes: Any = shape if is_many else (shape,)
    return tuple(size if is_symbolic(size) else as_size(size) for size in sizes)


def is_symbolic(size: object) -> bool:
    return type(size) is Number and size._kind is int and not size._is_stale()


def are_known_to_differ(a: Iterable[Any], b: Iterable[Any]) -> bool:
    """For two shapes, as far as the shorter goes. Only the run can compare a symbolic size."""
    return any(type(m) is type(n) is int and m != n for m, n in zip(a, b, strict=False))


def hints(sizes: Iterable[Any]) -> list[int]:
    """With -1 for each that is known only in the run."""
    return [-1 if type(size) is Number else size for size in sizes]


def in_slot(slot: str, sizes: Iterable[Any]) -> list[tuple[str, Any]]:
    """The operands that give an op these sizes. None are needed if all are known."""
    listed = list(sizes)
    if not any(type(size) is Number for size in listed):
        return []
    return [(slot, size._as_array() if type(size) is Number else size) for size in listed]
