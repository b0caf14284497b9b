"""Both sides of the DLPack protocol, with its handshake over CUDA streams."""

import operator
from typing import TYPE_CHECKING, Any

from paddlet import _core

if TYPE_CHECKING:
    from paddlet._tensor import Tensor

_CPU = 1
_CUDA = 2
_CUDA_MANAGED = 13

_LEGACY_STREAM = 1
_NO_STREAM = -1  # The consumer will see to the order itself.


def device_of(tensor: "Tensor") -> tuple[int, int]:
    kind, _, index = tensor._device_name.partition(":")
    return (_CPU, 0) if kind == "cpu" else (_CUDA, int(index))


def export(
    tensor: "Tensor",
    stream: Any,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    if dl_device not in (None, device_of(tensor)):
        if dl_device != (_CPU, 0):
            raise BufferError(
                f"the tensor is on {tensor.device}, and can be exported only there or to the CPU"
            )
        if copy is False:
            raise BufferError(f"a tensor on {tensor.device} has to be copied to the CPU")
        tensor = tensor.to("cpu")
    elif copy:
        tensor = tensor.copy()
    consumer = _consumer_stream(tensor, stream)
    can_say_read_only = max_version is not None and max_version >= (1, 0)
    if copy is None and min(tensor._strides, default=0) < 0:
        # PyTorch and PaddlePaddle cannot take negative strides. The copy is read-only, so that a
        # write meant for this tensor is not silently lost.
        tensor = tensor.copy()._broadcast_to(tensor.shape) if can_say_read_only else tensor.copy()
    if not tensor._is_writable and not can_say_read_only:
        raise BufferError("the tensor is read-only, which DLPack before 1.0 cannot say")
    return tensor._as_dlpack(consumer).__dlpack__(max_version=max_version)


def _consumer_stream(tensor: "Tensor", stream: Any) -> int:
    if tensor._device_name == "cpu":
        if stream is not None:
            raise BufferError("the tensor is on the CPU, which has no streams")
        return _NO_STREAM
    handle = _LEGACY_STREAM if stream is None else operator.index(stream)
    if handle == 0 or handle < _NO_STREAM:
        raise BufferError(f"stream is {handle}; expected -1, 1, 2 or the address of a CUDA stream")
    return handle


def capsule_of(obj: Any) -> object:
    if not hasattr(obj, "__dlpack__"):
        raise TypeError(f"a {type(obj).__name__} has no __dlpack__; use paddlet.asarray")
    # PyTorch would export such a tensor without the negation that it has put off.
    if getattr(obj, "is_neg", bool)():
        raise BufferError("this tensor is negated lazily; pass tensor.resolve_neg()")
    kind, index = obj.__dlpack_device__() if hasattr(obj, "__dlpack_device__") else (_CPU, 0)
    # The producer makes our stream wait for what it still has to write.
    options = {"stream": _core.stream(f"cuda:{index}")} if kind in (_CUDA, _CUDA_MANAGED) else {}
    try:
        return obj.__dlpack__(max_version=(1, 0), **options)
    except TypeError:  # It predates DLPack 1.0.
        return obj.__dlpack__(**options)
