"""Paddlet, in the place of PaddlePaddle: `paddle.inference`, and what its users ask of `paddle`.

This folder is on the path only after `paddlet.install_as_paddle()`.
"""

import importlib.machinery
import importlib.util
import re
import sys
import traceback
import types
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

import paddlet
import paddlet.inference
from paddlet import _core

__path__: list[str] = []  # So that Python asks the finder below for `paddle.nn` and the like.
__version__ = _core.paddle_release

Tensor = paddlet.Tensor
_device: str | None = None


def _count_gpus() -> int:
    return len(paddlet.devices()) - 1


def _as_in_paddlet(device: str) -> str:
    return device.replace("gpu", "cuda")


def is_compiled_with_cuda() -> bool:
    """Whether a GPU can be used, since applications choose their device by this."""
    return _count_gpus() > 0


def is_compiled_with_rocm() -> bool:
    return False


is_compiled_with_xpu = is_compiled_with_rocm


def get_device() -> str:
    """What `set_device` chose, or else the first GPU if there is one."""
    return _device or ("gpu:0" if is_compiled_with_cuda() else "cpu")


def set_device(device: str) -> None:
    """Chooses where `to_tensor` puts a tensor. A predictor goes by its config."""
    global _device
    name = re.sub(r"^gpu$", "gpu:0", device.lower())
    usable = ["cpu", *(f"gpu:{index}" for index in range(_count_gpus()))]
    if name not in usable:
        raise ValueError(f"Paddlet cannot use the device {device!r}; it has {', '.join(usable)}")
    _device = name


def to_tensor(
    data: Any, dtype: Any = None, place: str | None = None, stop_gradient: bool = True
) -> Tensor:
    """A copy, for `Predictor.run`. As in PaddlePaddle, Python's floats become float32."""
    is_plain = not hasattr(data, "dtype")
    if dtype is None and is_plain and np.asarray(data).dtype == np.float64:
        dtype = "float32"
    return paddlet.asarray(data, dtype, device=_as_in_paddlet(place or get_device()), copy=True)


def is_tensor(x: object) -> bool:
    return isinstance(x, Tensor)


def enable_static() -> None:
    """Has no effect, since predictors do not depend on the mode."""


disable_static = enable_static


def disable_signal_handler() -> None:
    """Has no effect, since Paddlet installs none."""


def _not_covered(name: str) -> str:
    return (
        f"{name} is not covered: Paddlet stands in for PaddlePaddle here, and gives only "
        "paddle.inference's Config, create_predictor, Predictor and handles, the device queries "
        "of paddle and paddle.device, and paddle.to_tensor"
    )


def _refuse_attributes(module: str) -> Callable[[str], NoReturn]:
    def refuse(name: str) -> NoReturn:
        raise AttributeError(_not_covered(f"{module}.{name}"))

    return refuse


class _RefuseModules:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if not name.startswith("paddle."):
            return
        # Only the caller tells an import from a probe by importlib.util.find_spec, which expects
        # None. Should Python rename this function, an import gives Python's own error.
        if traceback.extract_stack(limit=3)[0].name == "_find_and_load_unlocked":
            # With no `name`, or `from paddle import nn` would replace the message.
            raise ModuleNotFoundError(_not_covered(name))


def _submodule(name: str, **members: object) -> types.ModuleType:
    module = importlib.util.module_from_spec(
        importlib.machinery.ModuleSpec(name, None, is_package=True)
    )
    vars(module).update(members, __all__=list(members), __getattr__=_refuse_attributes(name))
    sys.modules[name] = module
    return module


inference = _submodule(
    "paddle.inference",
    **{name: getattr(paddlet.inference, name) for name in paddlet.inference.__all__},
)
device = _submodule(
    "paddle.device",
    cuda=_submodule("paddle.device.cuda", device_count=_count_gpus),
    get_device=get_device,
    set_device=set_device,
    is_compiled_with_cuda=is_compiled_with_cuda,
    is_compiled_with_rocm=is_compiled_with_rocm,
    is_compiled_with_xpu=is_compiled_with_xpu,
)
__getattr__ = _refuse_attributes("paddle")
sys.meta_path.insert(0, _RefuseModules())
