"""One trace of a function: which calls it serves, and how it runs."""

import collections
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from paddlet import _core, _devices
from paddlet._captures import Captures
from paddlet._numbers import Number, unlent
from paddlet._program import Program
from paddlet._recording import (
    SMALL_BYTES,
    Call,
    Held,
    NeedsSizes,
    Recording,
    contents_of,
    evaluate,
)
from paddlet._tensor import Tensor, asarray
from paddlet._tracing import Arguments, History, Outcome, is_same_value, map_tuples, record
from paddlet._trees import compares_by_identity, leaves, map_leaves
from paddlet._variable import Variable


class PlainTrace(NamedTuple):
    """A trace that only runs its program on the arguments, as the extension can do alone."""

    executor: _core.Executor
    builder: _core.Builder
    watched: list[tuple[Callable[[], Any], Any]]  # What each function must still return.


class Trace:
    """It holds no plan: that is in the cache, and is prepared again if it has been evicted."""

    def __init__(
        self,
        function: Callable[..., Any],
        arguments: Arguments,
        history: History,
        *,
        stands_alone: bool = False,
    ) -> None:
        captures = Captures([function, *arguments.objects])
        contents = _Contents([each for each in captures.arrays if not isinstance(each, Tensor)])
        tensors = _Contents([each for each in captures.arrays if isinstance(each, Tensor)])
        device = _devices.common(tuple(arguments.call[0]), arguments.outs)
        writes = _core.accesses()[1]
        while True:
            recording = Recording(
                device, arguments.call, stands_alone=stands_alone, checks_large=history.is_new
            )
            reads = recording.reads()
            try:
                outcome = record(function, arguments, history, captures, recording)
                break
            except NeedsSizes as needs:
                is_written = _core.accesses()[1] != writes and not tensors.are_unchanged()
                if is_written or contents.have_changed():
                    raise TypeError(
                        "the function changed an array, and then needed a size in Python, for "
                        "which it has to be traced again; take the size first"
                    ) from None
                captures.restore()
                history.fix(needs.sizes)
        history.is_new = False
        has_read_tensors = recording.reads() != reads

        self.program: Program = recording.program
        self.device = recording.device
        self.executor: _core.Executor
        self._steps = recording.steps
        self._collect(outcome, arguments, recording)
        if stands_alone:
            captures.restore()
        self._watch(captures, recording, outcome, has_read_tensors)
        self._objects = [each for each in arguments.objects if not compares_by_identity(each)]
        if has_read_tensors:
            contents.add([each for each in captures.arrays if isinstance(each, Tensor)])
        self._contents = None if contents.is_empty() else contents
        # A function that changes what it reads has to run each time.
        self.is_reusable = (
            not captures.is_opaque
            and _core.accesses()[1] == writes
            and not outcome.has_effects
            and self.is_current(arguments.objects)
        )

    def _collect(self, outcome: Outcome, arguments: Arguments, recording: Recording) -> None:
        """Names the outputs: the results, what the function stored, and the inputs it wrote."""
        self._results, self._stores, variables = outcome.results, outcome.stores, outcome.variables
        outs, count = arguments.outs, sum(type(each) is Variable for each in leaves(self._results))
        if outs and len(outs) != count:
            raise ValueError(f"out has {len(outs)} entries, for {count} results")
        names = self.program.input_names
        written = recording.written - recording.immutable
        self._written = [i for i, name in enumerate(names) if name in written]
        self._reshaped = [i for i in self._written if names[i] in recording.reshaped]
        if recording.stands_alone:
            for store in self._stores:
                store.undo()
            variables = variables[:count]
        else:
            variables += [self.program.var(names[i]) for i in self._written]
        self._num_outputs = len(variables)
        for index, variable in enumerate(variables):
            if index < len(outs) and outs[index] is not None:
                variable = variable._cast_for_destination(asarray(outs[index])._type_name)
            self.program.output(f"out.{index}" if len(variables) > 1 else "out", variable)

    def _watch(
        self, captures: Captures, recording: Recording, outcome: Outcome, has_read_tensors: bool
    ) -> None:
        """Notes what must stay the same. A tensor that is only an input may be replaced."""
        held = [each for each in recording.inputs if isinstance(each, Held)]
        holders = collections.Counter(id(slot.value) for slot in captures.slots)
        others = [each.tensor for each in held if id(each.source) not in holders]

        def is_replaceable(value: Any) -> bool:
            return (
                type(value) is Tensor
                and not (has_read_tensors or outcome.has_effects)
                and holders[id(value)] == 1
                and id(value) not in captures.in_tuples
                and not any(map(value._may_overlap, others))
            )

        fed_ids = set(map(id, outcome.fed_slots))
        slots = [slot for slot in captures.slots if id(slot) not in fed_ids]
        getters = {id(slot.value): slot.get for slot in slots if is_replaceable(slot.value)}
        self._same = [(slot.get, slot.value) for slot in slots if id(slot.value) not in getters]
        self._outlines = captures.outlines + [
            (functools.partial(_outline_of, get), _outline_of(get)) for get in getters.values()
        ]
        # Each is a step, a tensor, or a function that gives one.
        self._inputs: list[Any] = [
            getters.get(id(each.source), each.tensor) if isinstance(each, Held) else each
            for each in recording.inputs
        ]
        self.needs_values = any(step.is_fixed for step in self._steps) or any(
            type(each) in (int, Number) for each in (*self._inputs, *leaves(self._results))
        )

    def is_current(self, objects: list[Any]) -> bool:
        """Whether all that the function could read is as it was."""
        for get, value in self._outlines:
            if get() != value:
                return False
        for get, value in self._same:
            if (now := get()) is not value and not is_same_value(unlent(now), value):
                return False
        if self._objects and not set(map(id, self._objects)) <= set(map(id, objects)):
            return False
        return self._contents is None or self._contents.are_unchanged()

    def as_plain(self) -> PlainTrace | None:
        has_more_to_check = self.needs_values or self._outlines or self._objects or self._contents
        has_more_to_do = self._inputs or self._written or self._stores
        if has_more_to_check or has_more_to_do or type(self._results) is not Variable:
            return None
        return PlainTrace(self.executor, self.program._builder, self._same)

    def values_for(self, call: Call) -> list[Any] | None:
        """Those of its steps, or None if it was specialised for other numbers or sizes."""
        return evaluate(self._steps, call)

    def traced_values(self) -> list[Any]:
        return [step.value for step in self._steps]

    def run(self, arrays: tuple[Any, ...], outs: tuple[Any, ...], values: Sequence[Any]) -> Any:
        """`arrays` are tensors or NumPy's arrays."""
        inputs = tuple(map(asarray, arrays)) if self._written else arrays
        if self._inputs:
            inputs += tuple(
                values[each] if type(each) is int else each if type(each) is Tensor else each()
                for each in self._inputs
            )
        if self._written:
            self._require_writable_apart(inputs)
            padding = (None,) * (self._num_outputs - len(outs) - len(self._written))
            outs += padding + tuple(inputs[i] for i in self._written)
        try:
            tensors = self.executor.run(self.program._builder, None, inputs, outs)
        except BaseException:
            for store in self._stores:
                store.undo()
            raise
        if type(self._results) is Variable and not self._stores:
            return tensors[0]
        remaining = iter(tensors)

        def fill(leaf: Any) -> Any:
            if type(leaf) is Number and leaf._step is not None:
                return values[leaf._step]
            return next(remaining) if type(leaf) is Variable else leaf

        results = map_leaves(fill, self._results)
        for store in self._stores:
            store.slot.set(map_tuples(fill, store.slot.value))
        return results

    def _require_writable_apart(self, inputs: tuple[Tensor, ...]) -> None:
        """The program sees each input as an array of its own."""
        for i in self._written:
            if i in self._reshaped and not inputs[i]._is_contiguous:
                raise ValueError(
                    "the function writes to an argument and reshapes it, so that argument must be "
                    "contiguous"
                )
            if any(j != i and _overlap(inputs[i], other) for j, other in enumerate(inputs)):
                raise ValueError(
                    "the function writes to an array that shares memory with another "
                    "that it reads; pass a copy"
                )


class _Contents:
    """The elements of arrays that the function may have read in Python."""

    def __init__(self, arrays: list[Any]) -> None:
        self._seen: list[tuple[Any, Any]] = []
        self._bytes = 0
        self.add(arrays)

    def add(self, arrays: list[Any]) -> None:
        self._bytes += sum(x.nbytes for x in arrays)
        if self._bytes <= SMALL_BYTES:
            self._seen += [(array, self._read(array)) for array in arrays]

    def is_empty(self) -> bool:
        return not self._seen and self._bytes == 0

    def are_unchanged(self) -> bool:
        """Tracing again is quicker than comparing large ones."""
        return self._bytes <= SMALL_BYTES and not self.have_changed()

    def have_changed(self) -> bool:
        return any(self._read(array) != contents for array, contents in self._seen)

    @staticmethod
    def _read(array: Any) -> Any:
        if isinstance(array, Tensor):
            return contents_of(array)
        return array.shape, array.dtype, array.tobytes()


def _outline_of(get: Callable[[], Any]) -> Any:
    value = get()
    return type(value) is Tensor and (value._type_name, value.shape, value._device_name)


def _overlap(a: Tensor, b: Tensor) -> bool:
    return a._may_overlap(b) and (
        a._device_name != "cpu" or np.shares_memory(a._storable(), b._storable())
    )
