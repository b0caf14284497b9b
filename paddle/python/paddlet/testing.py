"""Unit tests of ops, in PaddlePaddle's style."""

import unittest
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from paddlet import _core, _devices, _saved_op
from paddlet._devices import DeviceLike
from paddlet._gradients import gradients
from paddlet._program import Program
from paddlet._tensor import Tensor

__all__ = ["OpTest"]

# The least tolerances, for types that cannot meet the usual ones.
_COARSE = {"float16": 1e-3, "bfloat16": 1e-2}


class OpTest(unittest.TestCase):
    """Set these four in `setUp`, with the names that a model of PaddlePaddle 2.6 would have.

    A slot of `inputs` or `outputs` has an array, a pair of an array and its sequences' lengths, or
    a list of pairs of a name and one of those. As in PaddlePaddle, uint16 stands for bfloat16.
    """

    op_type: str
    inputs: dict[str, Any]
    attrs: dict[str, Any]
    outputs: dict[str, Any]

    def check_output(
        self,
        atol: float = 1e-5,
        rtol: float = 1e-5,
        no_check_set: Collection[str] | None = None,
        equal_nan: bool = False,
        **modes: Any,
    ) -> None:
        """Compares the op's results with `outputs`, on each device and instruction set.

        Outputs that only PaddlePaddle's own gradients use, such as XShape, are left out. Its
        keywords that start with check_ or only_check_ choose among its modes, and are ignored.
        """
        _ignore(modes)
        op = self._op()
        unchecked = {*(no_check_set or ()), *_core.side_outputs(self.op_type)}
        names = op.output_names(op.outputs.keys() - unchecked)
        names = [name for name in names if name not in unchecked]
        if not names:
            self.fail("no output is left to check")

        def compare(actual: Tensor, expected: Tensor) -> str | None:
            least = _COARSE.get(actual._type_name, 0)
            got, wanted = _saved_op.as_numbers(actual), _saved_op.as_numbers(expected)
            if atol < 1 and "float" not in actual._type_name + expected._type_name:
                return _mismatch(got, wanted, lambda: got == wanted)
            bounds = max(rtol, least), max(atol, least), equal_nan
            return _mismatch(got, wanted, lambda: np.isclose(got, wanted, *bounds))

        declared, unknown = op.programs(names)
        self._report(
            _core.check_outputs(declared, unknown, op.feed, self._places(), op.expected, compare)
        )

    def check_grad(
        self,
        inputs_to_check: Sequence[str],
        output_names: str | Sequence[str],
        no_grad_set: Collection[str] | None = None,
        numeric_grad_delta: float = 0.005,
        in_place: bool = False,
        max_relative_error: float = 0.005,
        user_defined_grads: Sequence[Any] | None = None,
        user_defined_grad_outputs: Sequence[Any] | None = None,
        *,
        atol: float = 1e-5,
        **modes: Any,
    ) -> None:
        """Compares the gradients by some inputs with central differences, on each device.

        That is done in float64, under random upstream gradients, with a step of 1e-5 whatever
        `numeric_grad_delta` says. `user_defined_grads` takes the place of the differences. Those
        are the gradients of the outputs' mean, or under `user_defined_grad_outputs`.
        """
        _ignore(modes)
        op = self._op(in_float64=user_defined_grads is None)
        names = op.output_names([output_names] if isinstance(output_names, str) else output_names)
        by = op.input_names(inputs_to_check)

        def compare(actual: Tensor, expected: Tensor) -> str | None:
            got, wanted = _saved_op.as_numbers(actual), _saved_op.as_numbers(expected)
            rtol = max(max_relative_error, _COARSE.get(actual._type_name, 0))
            # An element that cancels is held to the scale of the others.
            least = min(atol, 1e-3 * rtol * np.abs(wanted).max(initial=0) + 1e-9)
            if user_defined_grads is not None:
                least = max(atol, _COARSE.get(actual._type_name, 0))
            return _mismatch(got, wanted, lambda: np.isclose(got, wanted, rtol, least))

        declared, unknown = op.programs(names)
        if user_defined_grads is None:
            positions = [declared.inputs.index(name) for name in by]
            self._report(
                _core.check_gradients(
                    declared, unknown, op.feed, self._places(), positions, compare
                )
            )
            return
        expected = dict(
            zip(
                map("the gradient by {}".format, by),
                map(_saved_op.as_tensor, user_defined_grads),
                strict=True,
            )
        )
        upstreams = (
            [None] * len(names) if user_defined_grad_outputs is None else user_defined_grad_outputs
        )
        declared, unknown = (_gradient_program(each, by, upstreams) for each in (declared, unknown))
        self._report(
            _core.check_outputs(declared, unknown, op.feed, self._places(), expected, compare)
        )

    def check_output_with_place(self, place: DeviceLike, *args: Any, **kwargs: Any) -> None:
        """`check_output` on one device."""
        self._on(place, lambda: self.check_output(*args, **kwargs))

    def check_grad_with_place(self, place: DeviceLike, *args: Any, **kwargs: Any) -> None:
        """`check_grad` on one device."""
        self._on(place, lambda: self.check_grad(*args, **kwargs))

    _place: str | None = None

    def _on(self, place: DeviceLike, check: Callable[[], None]) -> None:
        self._place = _devices.name_of(place)
        try:
            check()
        finally:
            self._place = None

    def _places(self) -> list[str]:
        places = [self._place] if self._place else _core.places_for(self.op_type)
        if not places:
            self.fail(f"no available device has a kernel for {self.op_type}")
        return places

    def _op(self, *, in_float64: bool = False) -> _saved_op.SavedOp:
        inputs, attrs = getattr(self, "inputs", {}), getattr(self, "attrs", None) or {}
        return _saved_op.SavedOp(self.op_type, inputs, attrs, self.outputs, in_float64=in_float64)

    def _report(self, mismatch: str | None) -> None:
        if mismatch is not None:
            self.fail(f"{self.op_type}: {mismatch}")


def _ignore(modes: dict[str, Any]) -> None:
    for name in modes:
        if not name.startswith(("check_", "only_check_", "inplace_")):
            raise TypeError(f"got the unexpected keyword {name!r}")


def _mismatch(
    got: npt.NDArray[Any], wanted: npt.NDArray[Any], matches: Callable[[], Any]
) -> str | None:
    if got.shape != wanted.shape:
        return f"got the shape {got.shape}; expected {wanted.shape}"
    wrong = np.argwhere(~matches())
    if len(wrong) == 0:
        return None
    shown = (
        f"\n  at {at.tolist()}: got {got[tuple(at)]}; expected {wanted[tuple(at)]}"
        for at in wrong[:5]
    )
    return f"{len(wrong)} of {got.size} elements differ{''.join(shown)}"


def _gradient_program(
    builder: _core.Builder, by: list[str], upstreams: Sequence[Any]
) -> _core.Builder:
    program = Program._around(builder)
    outputs = [program.var(name) for name in program.output_names]
    terms = [
        y.mean(dtype="float64") / len(outputs)
        if weight is None
        else (y * _saved_op.as_tensor(weight)).sum(dtype="float64")
        for y, weight in zip(outputs, upstreams, strict=False)
    ]
    names = [f"the gradient by {name}" for name in by]
    for name, gradient in zip(
        names, gradients(sum(terms[1:], terms[0]), map(program.var, by)), strict=True
    ):
        program.output(name, gradient)
    return _core.with_outputs(builder, names)
