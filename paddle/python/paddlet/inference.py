"""Paddle Inference's interface, for programs that were written for `paddle.inference`."""

import enum
from collections.abc import Sequence
from typing import Any, overload

import numpy as np
import numpy.typing as npt

from paddlet import _core, _tensor
from paddlet._inference_config import Config, PrecisionType

__all__ = [
    "Config",
    "DataType",
    "PlaceType",
    "PrecisionType",
    "Predictor",
    "PredictorPool",
    "Tensor",
    "create_predictor",
    "get_num_bytes_of_data_type",
    "get_trt_compile_version",
    "get_trt_runtime_version",
    "get_version",
]


class DataType(enum.IntEnum):
    """The type of a handle's elements."""

    FLOAT32 = 0
    INT64 = 1
    INT32 = 2
    UINT8 = 3
    INT8 = 4
    FLOAT16 = 5
    BOOL = 6
    FLOAT64 = 7
    BFLOAT16 = 8


class PlaceType(enum.IntEnum):
    """PaddlePaddle's kinds of device."""

    UNK = -1
    CPU = 0
    GPU = 1
    XPU = 2
    CUSTOM = 4


class Tensor:
    """A handle to an input or an output of a predictor.

    It is live: an output's handle, even one taken before the first run, shows the latest result.
    """

    def __init__(self, slot: _core.InferenceSlot) -> None:
        self._slot = slot

    def shape(self) -> list[int]:
        """It is `[0]` until the handle has one."""
        return list(self._slot.shape())

    def type(self) -> DataType:
        """The type of the elements."""
        return DataType(self._slot.type())

    def reshape(self, shape: Sequence[int]) -> None:
        """Sets an input's shape, as `copy_from_cpu` does too."""
        self._slot.reshape(shape)

    def copy_from_cpu(self, data: npt.NDArray[Any]) -> None:
        """Gives an input a copy of the array, which may have any layout."""
        if not isinstance(data, np.ndarray | _tensor.Tensor):
            raise TypeError(f"got a {type(data).__name__}; expected a NumPy array")
        self._slot.copy_from(data)

    def copy_to_cpu(self) -> npt.NDArray[Any]:
        """A new array with the handle's elements."""
        return self._slot.copy_to_cpu().numpy()

    def share_external_data(self, data: Any) -> None:
        """Each run then reads an input from that tensor or array, or writes an output to it."""
        self._slot.share(_tensor.asarray(data, copy=False))

    def set_lod(self, lod: Sequence[Sequence[int]]) -> None:
        """Each level has the offsets at which sequences start, and then the number of rows."""
        self._slot.set_lod(lod)

    def lod(self) -> list[list[int]]:
        """An output has only the last level."""
        return self._slot.lod()


class Predictor:
    """A model with its inputs and outputs. Give each thread a clone."""

    def __init__(self, config: Config) -> None:
        if not isinstance(config, Config):
            raise TypeError(f"got {config!r}; expected a paddlet.inference.Config")
        self._session = _core.InferenceSession(config)

    def get_input_names(self) -> list[str]:
        """The names of the inputs, in the order in which `run` takes a list of them."""
        return self._session.input_names()

    def get_output_names(self) -> list[str]:
        """The names of the outputs, in the order in which `run` returns them."""
        return self._session.output_names()

    def get_input_handle(self, name: str) -> Tensor:
        """The handle of the input of that name."""
        return Tensor(self._session.input(name))

    def get_output_handle(self, name: str) -> Tensor:
        """The handle of the output of that name."""
        return Tensor(self._session.output(name))

    @overload
    def run(self) -> None: ...
    @overload
    def run(self, inputs: Sequence[Any]) -> list[_tensor.Tensor]: ...
    def run(self, inputs: Sequence[Any] | None = None) -> list[_tensor.Tensor] | None:
        """Runs on the inputs' handles, or on a list of arrays, for which it returns the outputs."""
        if inputs is None:
            self._session.run()
            return None
        if not isinstance(inputs, list | tuple):
            raise TypeError(f"got a {type(inputs).__name__}; expected a list of the inputs")
        return self._session.run_on(list(inputs))

    def clone(self) -> "Predictor":
        """It shares the weights, and has empty inputs and outputs of its own."""
        clone = object.__new__(type(self))
        clone._session = self._session.clone()
        return clone

    def clear_intermediate_tensor(self) -> None:
        """Lets other predictors have the memory that is kept between runs."""
        self._session.release_temporaries()

    def try_shrink_memory(self) -> int:
        """Gives that memory back to the system, and returns how many bytes it was."""
        return self._session.shrink_memory()


class PredictorPool:
    """A predictor and its clones, one for each thread."""

    def __init__(self, config: Config, size: int = 1) -> None:
        if size < 1:
            raise ValueError(f"the pool's size is {size}; expected 1 or more")
        first = Predictor(config)
        self._predictors = [first, *(first.clone() for _ in range(size - 1))]

    def retrieve(self, index: int) -> Predictor:
        """The predictor with that index, counted from 0."""
        return self._predictors[index]

    retrive = retrieve  # As in PaddlePaddle 2.


def create_predictor(config: Config) -> Predictor:
    """Reads the model, and prepares it for the config's device."""
    return Predictor(config)


def get_num_bytes_of_data_type(dtype: DataType) -> int:
    """The size of one element."""
    return _core.inference_type_size(dtype)


def get_version() -> str:
    """The release of PaddlePaddle whose interface this is, and then Paddlet's."""
    return _core.inference_version()


def get_trt_compile_version() -> tuple[int, int, int]:
    """Zeros, as in a build of PaddlePaddle without TensorRT."""
    return (0, 0, 0)


get_trt_runtime_version = get_trt_compile_version
