"""Parameters, and random numbers in programs."""

import dataclasses
from typing import Any, ClassVar

from paddlet import _core, _dtypes, _sizes
from paddlet._dtypes import DTypeLike
from paddlet._program import Variable, default_main_program, guarded_program
from paddlet._run_op import run_op
from paddlet._sizes import ShapeLike
from paddlet._tensor import asarray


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
    sizes, type_name = _sizes.as_shape(shape), _dtypes.name_of(dtype)
    if seed is None:
        program = guarded_program()
        if program is None:
            raise ValueError("outside program_guard and jit, random numbers need a seed")
        return _core.random(program._builder, sizes, distribution, type_name)
    attrs = {"shape": sizes, "dtype": type_name, "seed": seed}
    if isinstance(distribution, Normal):
        return run_op("gaussian_random", {}, attrs | dataclasses.asdict(distribution))
    return run_op("uniform_random", {}, attrs | {"min": distribution.low, "max": distribution.high})
