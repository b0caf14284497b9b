"""Random numbers with NumPy's names. They are Paddlet's own, and the same on every device.

>>> pl.random.default_rng(0).integers(10, size=3).shape
(3,)
"""

import math
import operator
import os
import threading
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np

from paddlet import _sizes
from paddlet._devices import DeviceLike
from paddlet._dtypes import DTypeLike, name_of
from paddlet._elementwise import clip, where
from paddlet._guard import DRAWS_IN_BLOCK, guarded_program
from paddlet._manipulation import broadcast_shapes, broadcast_to
from paddlet._numbers import Number, is_number
from paddlet._operands import as_operand, moved_to
from paddlet._ops import less, log, maximum, minimum, top_k
from paddlet._parameters import Normal, Uniform, random_values
from paddlet._program import assign
from paddlet._run_op import run_with_sizes
from paddlet._searching import argsort, searchsorted
from paddlet._sizes import ShapeLike
from paddlet._tensor import Tensor, asarray
from paddlet._type_functions import iinfo

__all__ = [
    "Generator",
    "choice",
    "default_rng",
    "normal",
    "permutation",
    "rand",
    "randint",
    "randn",
    "random",
    "seed",
    "shuffle",
    "uniform",
]

_Size = ShapeLike | None
_Seed = int | Sequence[int] | None

_lock = threading.Lock()  # For the generators' steps.
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)


class Generator:
    """A series of draws, which a seed repeats. Floats are float32 by default.

    In a `Program`, each run draws anew, and the program's `random_seed` is the seed.
    """

    def __init__(self, seed: _Seed = None, *, device: DeviceLike | None = None) -> None:
        self._device = device
        self._restart(seed)

    def _restart(self, seed: _Seed) -> None:
        # All share one stream, in which a seed chooses the start. So they share their plans too.
        text = None if seed is None else str([*map(operator.index, np.array(seed, object).flat)])
        self._step = Random(text).getrandbits(61)

    def _next_step(self) -> Any:
        with _lock:
            self._step += 1
            step = np.array(self._step)
        draws = DRAWS_IN_BLOCK.get()
        if draws is None:
            return step
        assign(draws + 1, draws)  # Python passes here once, however many turns a loop takes.
        return (draws << 32) + step

    def _draw(
        self, distribution: Uniform | Normal, size: _Size, dtype: DTypeLike, *parameters: Any
    ) -> Any:
        sizes, program = _shape_of_draw(size, *parameters), guarded_program()
        if program is not None and (program._recording is None or program._recording.stands_alone):
            return random_values(sizes, distribution, dtype)
        attrs: dict[str, Any] = {"shape": _sizes.hints(sizes), "dtype": name_of(dtype)}
        is_normal = isinstance(distribution, Normal)
        op, attrs = (
            ("gaussian_random", attrs) if is_normal else ("uniform_random", attrs | {"min": 0})
        )
        step = {"Step": self._next_step()}
        device = self._device if program is None else None
        return run_with_sizes(op, step, attrs, "ShapeTensorList", sizes, None, device)

    def random(self, size: _Size = None, dtype: DTypeLike = "float32") -> Any:
        """From 0 up to but not including 1."""
        return self._draw(Uniform(), size, dtype)

    def standard_normal(self, size: _Size = None, dtype: DTypeLike = "float32") -> Any:
        """Normal numbers with a mean of 0 and a deviation of 1."""
        return self._draw(Normal(), size, dtype)

    def uniform(
        self, low: Any = 0.0, high: Any = 1.0, size: _Size = None, dtype: DTypeLike = "float32"
    ) -> Any:
        """Between `low` and `high`, which may be arrays."""
        shares = self._draw(Uniform(), size, dtype, low, high)
        values = low * (1 - shares) + high * shares  # Rounding may take one past a bound.
        return clip(values, minimum(low, high), maximum(low, high)).astype(dtype, copy=False)

    def normal(
        self, loc: Any = 0.0, scale: Any = 1.0, size: _Size = None, dtype: DTypeLike = "float32"
    ) -> Any:
        """Normal numbers with that mean and deviation, which may be arrays."""
        if _is_known_to_hold(less(scale, 0)):
            raise ValueError(f"scale is {scale}; expected 0 or more")
        return (self._draw(Normal(), size, dtype, loc, scale) * scale + loc).astype(
            dtype, copy=False
        )

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: _Size = None,
        dtype: DTypeLike = "int64",
        endpoint: bool = False,
    ) -> Any:
        """From `low` up to but not including `high`, or from 0 up to `low`."""
        first, end = map(_as_bound, (0, low) if high is None else (low, high))
        last = end if endpoint else end - 1
        least, most = (0, 1) if name_of(dtype) == "bool" else (iinfo(dtype).min, iinfo(dtype).max)
        if _is_known_to_hold((last < first) | (first < least) | (last > most)):
            raise ValueError(
                f"the range from {first} up to {end} is empty, or beyond {name_of(dtype)}"
            )
        start = _unsigned(first)
        span = _unsigned(last) - start
        is_narrow = type(first) is type(last) is int and last - first < 2**32
        shares = self.random((1 if is_narrow else 4, *_shape_of_draw(size, span)), "float64")
        offsets = minimum((shares[0] * (span.astype("float64") + 1)).astype("uint64"), span)
        if not is_narrow:  # One float has too few bits for a wider range.
            offsets = where(span < 2**32, offsets, _wide_offsets(shares, span))
        return (start + offsets).astype(dtype)

    def permutation(self, x: Any) -> Any:
        """The rows of an array, or the numbers up to an int, in a random order."""
        count = x if np.ndim(x) == 0 else as_operand(x).shape[0]
        order = argsort(self.random(count, "float64"))
        return order if np.ndim(x) == 0 else as_operand(x)[order]

    def shuffle(self, x: Any) -> None:
        """Puts the rows in a random order, in place."""
        x[:] = (
            [x[i] for i in self.permutation(len(x))] if isinstance(x, list) else self.permutation(x)
        )

    def choice(self, a: Any, size: _Size = None, replace: bool = True, p: Any = None) -> Any:
        """Rows of an array, or numbers up to an int. `p` has the probability of each."""
        items = None if np.ndim(a) == 0 else as_operand(a)
        count = a if items is None else items.shape[0]
        shape = _sizes.as_symbolic_shape(() if size is None else size)
        if p is None and replace:
            picks = self.integers(count, None, shape)
        else:
            draws = self.random(shape if replace else count, "float64")
            odds = 1 if p is None else _probabilities(moved_to(asarray(p, "float64"), draws), count)
            if replace:
                totals = asarray(odds).cumsum()
                picks = searchsorted(totals[:-1], draws * totals[-1], "right")
            else:  # The first to ring of exponential clocks, whose rates are the odds.
                if isinstance(odds, Tensor) and _is_known_to_hold(
                    math.prod(shape) > int(np.count_nonzero(odds.numpy()))
                ):
                    raise ValueError("p has too few elements above 0 to choose so many")
                picks = top_k(odds / -log(draws), math.prod(shape))[1].reshape(shape)
        return picks if items is None else items[picks]


def _shape_of_draw(size: _Size, *parameters: Any) -> tuple[Any, ...]:
    arrays = [asarray(each) for each in parameters if not is_number(each)]
    shape = broadcast_shapes(*(x.shape for x in arrays)) if size is None else size
    for array in arrays:
        if array.ndim > 0:
            broadcast_to(array, shape)  # Or the numbers would repeat.
    return _sizes.as_symbolic_shape(shape)


def _is_known_to_hold(condition: Any) -> bool:
    """For any element. What depends on a variable or a symbolic size is not known."""
    if isinstance(condition, Tensor):
        return bool(condition.numpy().any())  # In a program, its own `any` would be appended.
    if type(condition) is Number:
        return condition._build is None and bool(condition)
    return condition is True


def _as_bound(given: Any) -> Any:
    """A Python int, or int64, so that arithmetic on it does not wrap."""
    if is_number(given):
        return math.trunc(given)
    array = asarray(given)
    return (
        operator.index(array)
        if isinstance(array, Tensor) and array.ndim == 0
        else array.astype("int64")
    )


def _unsigned(bound: Any) -> Any:
    """Modulo 2**64, in which any two bounds have a difference."""
    return asarray(bound % 2**64 if type(bound) is int else bound, "uint64")


def _wide_offsets(shares: Any, span: Any) -> Any:
    """A fraction of 128 bits times `span + 1`, by long multiplication with digits of 32 bits."""
    mask = 2**32 - 1
    upper, lower = span >> 32, (span & mask) + 1
    carry = asarray(0, "uint64")
    for share in shares:
        digit = (share * 2**32).astype("uint64")
        carry = digit * upper + (carry >> 32) + ((digit * lower + (carry & mask)) >> 32)
    return carry


def _probabilities(p: Any, count: Any) -> Any:
    if isinstance(p, Tensor) and not (p.numpy().min() >= 0 and abs(p.numpy().sum() - 1) < 1e-2):
        raise ValueError("p must have no negative element, and add up to 1")
    return p.reshape(count)


def default_rng(seed: _Seed = None, *, device: DeviceLike | None = None) -> Generator:
    """A new generator, whose tensors are on that device. Without a seed it starts at random."""
    return Generator(seed, device=device)


_shared = Generator()

choice = _shared.choice
normal = _shared.normal
permutation = _shared.permutation
randint = _shared.integers
random = _shared.random
shuffle = _shared.shuffle
uniform = _shared.uniform


def seed(seed: _Seed = None) -> None:
    """Restarts the generator that this module's functions share."""
    _shared._restart(seed)


def rand(*shape: int) -> Any:
    """`random`, with the sizes as arguments."""
    return _shared.random(shape)


def randn(*shape: int) -> Any:
    """Standard normal numbers, with the sizes as arguments."""
    return _shared.standard_normal(shape)
