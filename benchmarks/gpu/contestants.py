"""Each library's ways to compute a case. They read the same memory, and allocate their results."""

import functools
import importlib.util
import os
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import paddlet as pl

from ..elementwise.rows import FUSED, GELU
from .case import Case

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Or JAX takes most of the GPU.
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")  # No pool to start up among timings.

PADDLET = "Paddlet"


@dataclass(frozen=True)
class Form:
    function: Callable[..., Any]
    operands: list[Any]
    # For a library on a stream that the stopwatch cannot see.
    finish: Callable[[Any], object] = lambda _: None

    def run(self, calls: int = 1) -> Any:
        function, operands = self.function, self.operands
        for _ in range(calls):
            result = function(*operands)
        self.finish(result)
        return result


def _formula(case: Case, library: Any, **eye_options: Any) -> Callable[..., Any]:
    names = ("clip", "float32", "fmod", "maximum", "tanh")
    on_gpu = types.SimpleNamespace(
        eye=functools.partial(library.eye, **eye_options),
        **{name: getattr(library, name) for name in names},
    )
    return case.row.function(on_gpu, case.operands, case.count)


def _paddlet(case: Case) -> Iterator[Form]:
    formula = _formula(case, pl, device="cuda")
    function = pl.jit(formula) if case.row.formula in FUSED else formula
    yield Form(function, list(case.operands.values()))


def _torch(case: Case) -> Iterator[Form]:
    import torch

    torch.set_grad_enabled(False)
    operands = [torch.from_dlpack(each) for each in case.operands.values()]
    yield Form(_formula(case, torch, device="cuda"), operands)
    if case.row.formula == GELU:
        yield Form(functools.partial(torch.nn.functional.gelu, approximate="tanh"), operands)


def _torch_compile(case: Case) -> Iterator[Form]:
    import torch

    torch.compiler.reset()
    eager = next(_torch(case))
    yield Form(torch.compile(eager.function, fullgraph=True, dynamic=False), eager.operands)


def _cupy(case: Case) -> Iterator[Form]:
    import cupy

    operands = [cupy.from_dlpack(each) for each in case.operands.values()]
    formula = _formula(case, cupy)
    if any(each.dtype != case.row.dtype for each in operands):  # It would add them in float64.
        formula = functools.partial(cupy.add, dtype=case.row.dtype)
    yield Form(formula, operands)
    if case.row.formula in FUSED:
        yield Form(cupy.fuse(formula, kernel_name="fused"), operands)


def _jax(case: Case) -> Iterator[Form]:
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    formula = _formula(case, jnp)

    # JAX has no strides. It gets the memory as it lies, and transposes inside the computation.
    def flip(operands: Any) -> list[Any]:
        pairs = zip(operands, case.is_transposed, strict=True)
        return [x.T if is_transposed else x for x, is_transposed in pairs]

    operands = [jnp.from_dlpack(each) for each in flip(case.operands.values())]
    yield Form(jax.jit(lambda *x: formula(*flip(x))), operands, jax.block_until_ready)


# Each with the package that it needs.
_CONTESTANTS = {
    PADDLET: (_paddlet, "paddlet"),
    "PyTorch": (_torch, "torch"),
    "torch.compile": (_torch_compile, "torch"),
    "CuPy": (_cupy, "cupy"),
    "JAX": (_jax, "jax"),
}
PEERS = tuple(name for name in _CONTESTANTS if name != PADDLET)


def version(name: str) -> str | None:
    """None if it is not installed."""
    package = _CONTESTANTS[name][1]
    if importlib.util.find_spec(package) is None:
        return None
    return str(importlib.import_module(package).__version__)


def forms(name: str, case: Case) -> Iterator[Form]:
    return _CONTESTANTS[name][0](case)
