"""Saved models."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from paddlet import _core, _devices, _executor
from paddlet._devices import DeviceLike
from paddlet._profile import Profile, profile_of
from paddlet._program import Program, require_program
from paddlet._tensor import Tensor

_Path = str | os.PathLike[str]
_Bytes = bytes | bytearray | memoryview


class _Weights(Mapping[str, Tensor]):
    """Read-only, as a mapping proxy is, but it can be pickled. A copy is a dict."""

    def __init__(self, kept: _core.KeptWeights) -> None:
        self._kept = kept
        self._names = dict.fromkeys(kept.names())

    def __getitem__(self, name: str) -> Tensor:
        if name not in self:
            raise KeyError(name)
        return self._kept.get(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __eq__(self, other: object) -> bool:
        return self is other or super().__eq__(other)

    def __or__(self, others: Mapping[str, Any]) -> dict[str, Any]:
        return {**self, **others}

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __repr__(self) -> str:
        return repr(dict(self))


class Model:
    """A program with its weights, prepared for one device. Threads may share it.

    `weights` has exactly the persistable variables, or is an executor's `scope`.

    >>> program = pl.Program()
    >>> with pl.program_guard(program):
    ...     program.output("y", pl.data("x", [-1]) * pl.persistable("w", []))
    >>> pl.Model(program, {"w": np.float32(2)}).run({"x": [1, 2]})
    [array([2., 4.], dtype=float32)]
    """

    __module__ = "paddlet"

    def __init__(
        self,
        program: Program,
        weights: Mapping[str, Any] | None = None,
        *,
        device: DeviceLike | None = None,
    ) -> None:
        builder = require_program(program)._builder
        if isinstance(weights, _executor.Scope):
            self._prepare(_core.Model.in_scope(builder, weights._executor), device)
        else:
            self._prepare(_core.Model(builder, dict(weights or {})), device)

    def _prepare(self, model: _core.Model, device: DeviceLike | None) -> None:
        self._model = model
        self._program = Program._around(model.program())
        self._kept = _core.KeptWeights()
        place = "cpu" if device is None else _devices.name_of(device)
        self._prepared = model.prepare(place, self._kept)
        self._weights = _Weights(self._kept)

    @property
    def input_names(self) -> list[str]:
        """The names of the inputs, in order."""
        return self._program.input_names

    @property
    def output_names(self) -> list[str]:
        """The names of the outputs, in order."""
        return self._program.output_names

    @property
    def program(self) -> Program:
        """A copy of the program."""
        return Program._around(self._model.program())

    @property
    def weights(self) -> Mapping[str, Tensor]:
        """Those that the model was made with. They are read-only: for others, make a new model."""
        return self._weights

    def run(
        self, feed: Mapping[str, Any] | Sequence[Any], *, return_numpy: bool = True
    ) -> list[Any]:
        """Returns the outputs, in order. `feed` has the inputs by name, or is a list of them.

        Inputs and results are as for `Executor.run`.
        """
        results = self._prepared.run(self._inputs(feed), ())
        return [result.numpy() for result in results] if return_numpy else results

    def profile(self, feed: Mapping[str, Any] | Sequence[Any]) -> Profile:
        """As `Executor.profile`."""
        return profile_of(self._prepared.profile(self._inputs(feed)))

    def _inputs(self, feed: Mapping[str, Any] | Sequence[Any]) -> tuple[Any, ...]:
        if isinstance(feed, list | tuple):
            if len(feed) != len(self.input_names):
                raise ValueError(
                    f"got {len(feed)} inputs; expected one for each of {self.input_names}"
                )
            feed = dict(zip(self.input_names, feed, strict=True))
        if not isinstance(feed, Mapping):
            raise TypeError(f"got a {type(feed).__name__}; expected a dict or a list of the inputs")
        return _executor.inputs_of(self._program, feed)

    def save(self, path: _Path) -> None:
        """Writes PREFIX.pdmodel, or JSON if `path` ends in ".json", and PREFIX.pdiparams."""
        self._model.save(self._kept, path)

    def __repr__(self) -> str:
        return f"Model(inputs={self.input_names}, outputs={self.output_names})"


def load(
    model: _Path | _Bytes,
    weights: _Path | _Bytes | None = None,
    *,
    device: DeviceLike | None = None,
    lod: bool = False,
) -> Model:
    """Loads a model of PaddlePaddle's, of any release, or of Paddlet's.

    `model` is a file, a prefix, a folder, or a .tar, .tar.gz or .zip archive. `weights` is needed
    only if they are not beside the program. Or both are the files' contents, as bytes.

    With `lod`, the model runs batches of sequences: each input and output NAME that has LoD gains a
    partner, "NAME.lod", with the offsets at which its sequences start, and then its number of rows.
    """
    if isinstance(model, _Bytes) and isinstance(weights, _Bytes | None):
        loaded = _core.Model.parse(bytes(model), bytes(weights or b""))
    elif isinstance(model, _Bytes) or isinstance(weights, _Bytes):
        raise TypeError("give the model and its weights both as paths, or both as bytes")
    else:
        loaded = _core.Model.load(os.fspath(model), os.fspath(weights or ""))
    if lod:
        loaded.add_lod()
    result = Model.__new__(Model)
    result._prepare(loaded, device)
    return result


def load_safetensors(path: _Path, *, device: DeviceLike = "cpu") -> dict[str, Tensor]:
    """The tensors of a .safetensors file, by name."""
    return {name: x.to(device) for name, x in _core.load_safetensors(os.fspath(path)).items()}
