"""torch.compile, specialised to each shape and thread count."""

import os
from collections.abc import Iterator
from pathlib import Path

import torch

from ..case import Case
from ..form import Form, thread_counts
from .with_torch import tensors

# Its default is a temporary folder, and compiling every case takes minutes.
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "paddlet" / "inductor"
# Code that it cached for one instruction set gives wrong results with another.
_ISA = torch.backends.cpu.get_cpu_capability()
os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", str(_CACHE / _ISA))
# A pool of compilers would go on starting up while others are timed.
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")


def forms(case: Case) -> Iterator[Form]:
    torch.compiler.reset()
    formula = case.row.function(torch, case.operands, case.count)
    operands = ", ".join(case.operands)
    for threads in thread_counts(case):
        # Inductor turns the copy into a store by the formula's own loop, which beats a fresh
        # output. Each form has a code object of its own, or it would try the others' guards.
        into = eval(f"lambda out, {operands}: out.copy_(formula({operands}))", {"formula": formula})
        compiled = torch.compile(
            into,
            fullgraph=True,
            dynamic=False,
            options={"size_asserts": False, "alignment_asserts": False},
        )
        scope = tensors(case) | {"compiled": compiled}
        yield Form(f"compiled(out, {operands})", scope, threads, torch.set_num_threads)
