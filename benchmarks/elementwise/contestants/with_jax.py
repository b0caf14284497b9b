"""jax.jit, specialised to each shape. Its output is donated, which beats a fresh one."""

import ctypes
import mmap
from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp

from ..case import Case
from ..form import CORES, Form, thread_counts

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_enable_x64", True)
# Each result is waited for, so handing the work to another thread would only add latency.
jax.config.update("jax_cpu_enable_async_dispatch", False)

_ONE_THREAD = {"xla_disable_hlo_passes": "cpu-parallel-task-assigner"}


def forms(case: Case) -> Iterator[Form]:
    formula = case.row.function(jnp, case.operands, case.count)
    # JAX has no strides. It gets the memory as it lies, and transposes inside the computation.
    flips = [not each.flags.c_contiguous for each in case.operands.values()]
    scope = {
        name: jax.device_put(each.T if flip else each, may_alias=True)
        for (name, each), flip in zip(case.operands.items(), flips, strict=True)
    }

    def into(_out: jax.Array, *operands: jax.Array) -> Any:
        return formula(*(x.T if flip else x for x, flip in zip(operands, flips, strict=True)))

    statement = f"out = jitted({', '.join(['out', *case.operands])}).block_until_ready()"
    for threads in {1, CORES}.intersection(thread_counts(case)):
        for width in (256, 512):
            options = {"xla_cpu_prefer_vector_width": width} | (_ONE_THREAD if threads == 1 else {})
            jitted = jax.jit(into, donate_argnums=0, keep_unused=True, compiler_options=options)
            own = {"jitted": jitted, "out": _output(case)}
            yield Form(statement, scope | own, threads, note=f"{width}-bit vectors")


def _output(case: Case) -> jax.Array:
    """JAX reuses only memory of its own. This asks for huge pages there, as NumPy does for ours."""
    out = jnp.ones(case.out.shape, case.out.dtype).block_until_ready()
    start = out.unsafe_buffer_pointer() // mmap.PAGESIZE * mmap.PAGESIZE
    madv_collapse = 25
    ctypes.CDLL(None).madvise(ctypes.c_void_p(start), ctypes.c_size_t(out.nbytes), madv_collapse)
    return out
