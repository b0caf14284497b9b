"""Holds Paddlet and its peers to AVX2, on a CPU that has more."""

import os
import sys

# numexpr has only baseline code.
SETTINGS = {
    "PADDLET_ISA": "avx2",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "ATEN_CPU_CAPABILITY": "avx2",  # torch.compile follows it too.
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
}


def is_held() -> bool:
    return SETTINGS.items() <= os.environ.items()


def hold() -> None:
    """Starts the process again if need be, since libraries read these when they are loaded."""
    if not is_held():
        os.execve(sys.executable, sys.orig_argv, os.environ | SETTINGS)
