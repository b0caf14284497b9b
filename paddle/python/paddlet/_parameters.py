"""Parameters, and random numbers in programs."""

import dataclasses
from typing import Any, ClassVar

from paddlet import _core, _dtypes, _sizes
from paddlet._dtypes import DTypeLike
from paddlet._guard import guarded_program
from paddlet._numbers import plain
from paddlet._program import default_main_program
from paddlet._run_op import run_with_sizes
from paddlet._sizes import ShapeLike
from paddlet._tensor import asarray
from paddlet._variable import Variable


@dataclasses.dataclass(frozen=True)
class Uniform:
    """Random numbers from `low` up to but not including `high`."""

    __module__ = "paddlet"
    _kind: ClassVar[str] = "Uniform"

    low: float = 0.0
    high: float = 1.0


@dataclasses.dataclass(frozen=True)
class Normal:
    """Normally distributed random numbers."""

    __module__ = "paddlet"
    _kind: ClassVar[str] = "Normal"

    mean: float = 0.0
    std: float = 1.0


def parameter(
    name: str, shape: ShapeLike, initializer: Any, dtype: DTypeLike = "float32"
) -> Variable:
    """Declares a persistable variable that the program's `startup` sets.

    `initializer` is a number, an array, a `Uniform` or a `Normal`. Random values depend only on the
    program's `random_seed` and on `name`.
    """
    initializer = plain(initializer)
    if not isinstance(initializer, int | float | Uniform | Normal):
        initializer = asarray(initializer, dtype)
    builder = default_main_program()._builder
    return _core.parameter(
        builder, name, _sizes.as_shape(shape), initializer, _dtypes.name_of(dtype)
    )


def random_values(
    shape: ShapeLike,
    distribution: Uniform | Normal | None = None,
    dtype: DTypeLike = "float32",
    *,
    seed: int | None = None,
) -> Any:
    """Random numbers, by default from 0 to 1. They do not depend on the number of threads.

    With a `seed` they are always the same. Without one, each run of the program has new ones.

    >>> pl.random_values(3, pl.Uniform(0, 10), seed=0).astype("int32")
    Tensor([3, 8, 7], dtype=int32)
    """
    distribution = distribution or Uniform()
    if not isinstance(distribution, Uniform | Normal):
        raise TypeError(f"got a {type(distribution).__name__}; expected a Uniform or a Normal")
    sizes, type_name = _sizes.as_symbolic_shape(shape), _dtypes.name_of(dtype)
    hints = _sizes.hints(sizes)
    if seed is None:
        program = guarded_program()
        if program is None:
            raise ValueError("outside program_guard and jit, random numbers need a seed")
        variables = [program._variable(size) for _, size in _sizes.in_slot("", sizes)]
        return _core.random(program._builder, hints, variables, distribution, type_name)
    attrs = {"shape": hints, "dtype": type_name, "seed": seed}
    if isinstance(distribution, Normal):
        op, attrs = "gaussian_random", attrs | dataclasses.asdict(distribution)
    else:
        op, attrs = "uniform_random", attrs | {"min": distribution.low, "max": distribution.high}
    return run_with_sizes(op, {}, attrs, "ShapeTensorList", sizes)
