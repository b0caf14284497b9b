"""Each contestant's forms. The fastest exact form of a case is the one that counts."""

import importlib

from ..form import Contestant

PADDLET = "Paddlet"
ON_NUMPY_ARRAYS = "Paddlet on NumPy's arrays"

_MODULES = {
    "NumPy": "with_numpy",
    "numexpr": "with_numexpr",
    "PyTorch": "with_torch",
    "torch.compile": "with_torch_compile",
    "jax.jit": "with_jax",
}
PEERS = tuple(_MODULES)


def load_peer(name: str) -> Contestant:
    """Imports on demand, since some peers take seconds to start."""
    forms: Contestant = importlib.import_module(f".{_MODULES[name]}", __name__).forms
    return forms
