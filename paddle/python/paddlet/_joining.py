"""Functions that join, split, pad and repeat arrays."""

import itertools
from collections.abc import Iterable
from typing import Any, SupportsIndex

import numpy as np

from paddlet import _library, _sizes
from paddlet._array_methods import Axes, Axis
from paddlet._creation import full_like
from paddlet._elementwise import clip, where
from paddlet._manipulation import atleast_1d, atleast_2d, broadcast_to, expand_dims, ravel
from paddlet._numbers import is_number
from paddlet._numpy_dispatch import implements
from paddlet._operands import (
    along,
    as_indices,
    as_operand,
    axis_in,
    is_float,
    positions,
    promoted,
    replaced,
)
from paddlet._run_op import run_op
from paddlet._sizes import ShapeLike
from paddlet._tensor import asarray
from paddlet._variable import Variable

_MODES_OF_PAD3D = {"edge": "replicate", "reflect": "reflect", "wrap": "circular"}


@implements(np.concatenate)
def concat(arrays: Iterable[Any], axis: Axis = 0, *, out: Any = None) -> Any:
    """The arrays end to end along an axis, or with None, their elements as one vector.

    >>> pl.concat([[1, 2], [3]])
    Tensor([1, 2, 3], dtype=int64)
    """
    parts = promoted(map(ravel if axis is None else asarray, arrays))
    return run_op("concat", {"X": parts}, {"axis": axis_in(axis or 0, parts[0].ndim)}, out)


concatenate = concat


@implements(np.stack)
def stack(arrays: Iterable[Any], axis: SupportsIndex = 0, *, out: Any = None) -> Any:
    """The arrays side by side, along a new axis."""
    parts = promoted(map(asarray, arrays))
    return run_op("stack", {"X": parts}, {"axis": axis_in(axis, parts[0].ndim + 1)}, out)


@implements(np.unstack)
def unstack(x: Any, axis: SupportsIndex = 0) -> tuple[Any, ...]:
    """Copies of the slices along an axis, each without that axis."""
    array: Any = as_operand(x)
    axis = axis_in(axis, array.ndim)
    sized = array._with_known_size(axis) if isinstance(array, Variable) else array
    if type(sized.shape[axis]) is int and sized.shape[axis] == 0:
        return ()
    return tuple(run_op("unstack", {"X": sized}, {"axis": axis}, outputs=["Y"])[0])


@implements(np.vstack)
def vstack(arrays: Iterable[Any], /) -> Any:
    """The arrays one below another. A vector is a row."""
    return concat(map(atleast_2d, arrays))


@implements(np.hstack)
def hstack(arrays: Iterable[Any], /) -> Any:
    """The arrays one beside another. Vectors go end to end."""
    parts = list(map(atleast_1d, arrays))
    return concat(parts, int(any(part.ndim > 1 for part in parts)))


@implements(np.column_stack)
def column_stack(arrays: Iterable[Any], /) -> Any:
    """The arrays one beside another. A vector is a column."""
    return concat((x if x.ndim > 1 else x[:, None] for x in map(atleast_1d, arrays)), 1)


@implements(np.append)
def append(arr: Any, values: Any, axis: Axis = None) -> Any:
    """`concat` of the two, by default as vectors."""
    return concat([arr, values], axis)


@implements(np.array_split)
def array_split(ary: Any, indices_or_sections: ShapeLike, axis: SupportsIndex = 0) -> list[Any]:
    """Views between those indices, or so many views, of which the first may be longer by one."""
    x = asarray(ary)
    axis = axis_in(axis, x.ndim)
    cuts = _sizes.as_symbolic_shape(indices_or_sections)
    if _is_count(indices_or_sections):
        count = _sizes.as_size(cuts[0])
        if count < 1:
            raise ValueError(f"the number of sections is {count}; expected 1 or more")
        each, extra = divmod(x.shape[axis], count)
        cuts = tuple(i * each + i - (i > extra) * (i - extra) for i in range(1, count))
    return [along(x, axis, slice(*ends)) for ends in itertools.pairwise([None, *cuts, None])]


@implements(np.split)
def split(ary: Any, indices_or_sections: ShapeLike, axis: SupportsIndex = 0) -> list[Any]:
    """Views between those indices, or so many views of one size.

    >>> pl.split(pl.arange(4), 2)
    [Tensor([0, 1], dtype=int64), Tensor([2, 3], dtype=int64)]
    """
    x = asarray(ary)
    axis, parts = axis_in(axis, x.ndim), array_split(x, indices_or_sections, axis)
    if not _is_count(indices_or_sections):
        return parts
    size = x.shape[axis]
    if type(size) is int and size % len(parts) != 0:
        raise ValueError(f"an axis of size {size} does not split into {len(parts)} equal parts")
    if type(size) is not int:  # The first is the longest, so this checks them all in the run.
        parts[0] = parts[0].reshape(replaced(x.shape, axis, size // len(parts)))
    return parts


def _is_count(value: Any) -> bool:
    if type(value) in (int, tuple):
        return type(value) is int
    return not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0


@implements(np.repeat)
def repeat(a: Any, /, repeats: Any, axis: Axis = None) -> Any:
    """Each slice along an axis, or each element, so many times in a row.

    >>> pl.repeat([1, 2], [2, 1])
    Tensor([1, 1, 2], dtype=int64)
    """
    x = as_operand(ravel(a) if axis is None else a)
    axis = axis_in(axis or 0, x.ndim)
    size = x.shape[axis]
    if type(repeats) is int and repeats < 0:
        raise ValueError(f"repeats is {repeats}; expected 0 or more")
    if is_number(repeats):
        copies = broadcast_to(expand_dims(x, axis + 1), replaced(x.shape, axis, size, repeats))
        return copies.reshape(replaced(x.shape, axis, size * repeats), copy=True)
    counts = broadcast_to(as_indices(repeats, x), size)
    return run_op("repeat_interleave", {"X": x, "RepeatsTensor": counts}, {"dim": axis})


@implements(np.roll)
def roll(a: Any, /, shift: ShapeLike, axis: Axes = None) -> Any:
    """A copy, shifted along some axes or as a vector. What leaves one end enters the other."""
    x = as_operand(a)
    if axis is None:
        return roll(ravel(x), shift, 0).reshape(x.shape)
    x = x.copy()
    for steps, one in np.broadcast(_sizes.as_shape(shift), _sizes.as_shape(axis)):
        x = run_op("roll", {"X": x}, {"shifts": [steps], "axis": [axis_in(one, x.ndim)]})
    return x


@implements(np.pad)
def pad(array: Any, pad_width: Any, mode: str = "constant", *, constant_values: Any = 0) -> Any:
    """More elements before and after, along each axis.

    `pad_width` and `constant_values` are a number, a pair, or a pair for each axis. `mode` is
    "constant", "edge", "reflect", "symmetric" or "wrap".

    >>> pl.pad([1, 2, 3], (2, 1), "reflect")
    Tensor([3, 2, 1, 2, 3, 2], dtype=int64)
    """
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap"):
        raise NotImplementedError(f"Paddlet cannot pad in the mode {mode!r}")
    if isinstance(pad_width, dict):
        raise NotImplementedError("pad_width is a dict; expected a number or pairs")
    x = as_operand(array)
    widths = list(map(_sizes.as_symbolic_shape, _pairs(pad_width, x.ndim)))
    values = _pairs(constant_values, x.ndim)
    if any(type(width) is int and width < 0 for pair in widths for width in pair):
        raise ValueError(f"pad_width is {pad_width}; expected widths of 0 or more")
    if (padded := _padded_at_once(x, widths, mode, values)) is not None:
        return padded
    for axis, ((before, after), (first, last)) in enumerate(zip(widths, values, strict=True)):
        if mode == "constant":
            x = concat([_border(x, axis, before, first), x, _border(x, axis, after, last)], axis)
        else:
            places = positions(x, before + x.shape[axis] + after) - before
            indices = _folded(places, x.shape[axis], mode)
            x = _library.call("take", {"x": x, "indices": indices}, axis=axis)
    return x


def _padded_at_once(
    x: Any, widths: list[tuple[Any, ...]], mode: str, values: list[list[Any]]
) -> Any:
    """None unless one op can do it."""
    if x.ndim == 0:
        return x.copy()
    amounts = [width for pair in widths for width in pair]
    if any(type(amount) is not int for amount in amounts):
        return None
    if mode == "constant":
        value, *others = (value for pair in values for value in pair)
        fits = (type(value) is int and value in (0, 1)) or (type(value) is float and is_float(x))
        if fits and all(other is value for other in others):
            return run_op("pad", {"X": x}, {"paddings": amounts, "pad_value": value})
    elif mode in _MODES_OF_PAD3D and x.ndim <= 5 and not any(amounts[:-6]):
        sizes = zip(x.shape, widths, strict=True)
        if all(type(size) is int and max(pair) < size for size, pair in sizes):
            paddings = [width for pair in widths[::-1] for width in pair] + [0] * 6
            attrs = {"paddings": paddings[:6], "mode": _MODES_OF_PAD3D[mode]}
            volume = x.reshape((1,) * (5 - x.ndim) + x.shape)
            padded = run_op("pad3d", {"X": volume}, attrs)
            return padded.reshape(padded.shape[5 - x.ndim :])
    return None


def _pairs(given: Any, rank: int) -> list[list[Any]]:
    """It keeps symbolic numbers as they are, which an array would not."""

    def spread(value: Any, count: int) -> list[Any]:
        if _is_count(value):
            return [value] * count
        items = list(value)
        if len(items) not in (1, count):
            raise ValueError(f"got {given}; expected a number, a pair, or a pair for each axis")
        return items * count if len(items) == 1 else items

    if _is_count(given) or all(map(_is_count, given)):
        return [spread(given, 2)] * rank if rank else []
    return [spread(pair, 2) for pair in spread(given, rank)]


def _border(x: Any, axis: int, width: Any, value: Any) -> Any:
    element = full_like(positions(x, 1), value, x._type_name).reshape(())
    return broadcast_to(element, replaced(x.shape, axis, width))


def _folded(places: Any, size: Any, mode: str) -> Any:
    """The index that each place beyond the ends takes its element from."""
    if mode == "edge":
        return clip(places, 0, size - 1)
    if mode == "wrap":
        return places % size
    repeats_edge = int(mode == "symmetric")
    period = 2 * (size - 1 + repeats_edge)
    phase = places % period
    return where(phase < size, phase, period - repeats_edge - phase)
