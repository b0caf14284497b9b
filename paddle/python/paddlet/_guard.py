"""The program that this thread is building or tracing."""

import contextvars
from typing import TYPE_CHECKING, Any

from paddlet import _devices
from paddlet._devices import DeviceLike

if TYPE_CHECKING:
    from paddlet._program import Program
    from paddlet._recording import Recording

GUARDED_PROGRAM = contextvars.ContextVar["Program | None"]("guarded_program", default=None)


def guarded_program() -> "Program | None":
    return GUARDED_PROGRAM.get()


def traced_device() -> str | None:
    recording = current_recording()
    return None if recording is None else recording.device


def current_recording() -> "Recording | None":
    program = guarded_program()
    return None if program is None else program._recording


def require_program_device(device: DeviceLike | None) -> None:
    """For a `device=` that is given while a program is being built."""
    if device is not None and _devices.name_of(device) != (traced := traced_device()):
        where = "its executor's" if traced is None else f"{traced}, where its arguments are"
        raise ValueError(f"the device is {device}, but a program runs on one device: {where}")


# While a trace builds a branch or a loop: a variable that counts the random draws within it.
DRAWS_IN_BLOCK = contextvars.ContextVar[Any]("draws_in_block", default=None)
