"""PyTorch's eager ops, allocating nothing."""

import math
from collections.abc import Iterator

import torch

from ..case import Case
from ..form import Form, thread_counts
from ..rows import CHAIN, DIVIDE_RELU6, DIVMOD_CHAIN, EYE, GELU

# On for good, to spare every call autograd's bookkeeping.
_INFERENCE_MODE = torch.inference_mode()
_INFERENCE_MODE.__enter__()

_SPELLINGS = {
    "a + b": ["add(a, b, out=out)"],
    "a / b": ["div(a, b, out=out)"],
    "a // b": ["floor_divide(a, b, out=out)"],
    "a // 7": ["floor_divide(a, seven, out=out)"],
    "a % b": ["remainder(a, b, out=out)"],
    "fmod(a, b)": ["fmod(a, b, out=out)"],
    "maximum(a, b)": ["maximum(a, b, out=out)"],
    DIVIDE_RELU6: ["div(a, b, out=out).clamp_(0, 6)"],
    CHAIN: [
        "mul(a, b, out=out).add_(a).sub_(b).div_(mul(b, b, out=t).add_(one)).clamp_(0, 6)",
        "addcmul(a, a, b, out=out).sub_(b).div_(addcmul(one, b, b, out=t)).clamp_(0, 6)",
    ],
    DIVMOD_CHAIN: [
        f"floor_divide(a, b, out=out); {remainder}; "
        "add(one, maximum(out, t, out=t), alpha=2, out=out)"
        for remainder in ("remainder(a, b, out=t)", "addcmul(a, out, b, value=-1, out=t)")
    ],
    GELU: [
        "gelu(a, approximate='tanh', out=out)",
        "addcmul(a, a, mul(a, a, out=out), value=0.044715, out=out)"
        ".mul_(scale).tanh_().add_(one).mul_(a).mul_(half)",
    ],
    EYE: ["eye(n, out=out)"],
}
_MIXED_ADDS = ["add(a, b, out=out)", "out.copy_(a).add_(b)"]


def tensors(case: Case) -> dict[str, torch.Tensor]:
    return {name: torch.from_numpy(array) for name, array in case.workspace().items()}


def forms(case: Case) -> Iterator[Form]:
    scope = vars(torch) | tensors(case)
    scope |= {"gelu": torch.nn.functional.gelu, "n": math.isqrt(case.count)}
    for statement in _MIXED_ADDS if case.mixes_types else _SPELLINGS[case.row.formula]:
        for threads in thread_counts(case):
            yield Form(statement, scope, threads, torch.set_num_threads)
