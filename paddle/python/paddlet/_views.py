"""Makes writes reach every name and view of a variable, as a tensor's do."""

import dataclasses
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from paddlet._recording import Recording
    from paddlet._variable import Variable


@dataclasses.dataclass(frozen=True)
class View:
    base: "Variable"
    read: Callable[["Variable"], "Variable"]
    """The view's value, from the base's."""
    write: Callable[["Variable", "Variable"], "Variable"] | None
    """The base's value, from its old one and the view's. None if the view is read-only."""
    is_reshape: bool = False


def note(variable: "Variable", view: View) -> "Variable":
    variable._view = view
    if not hasattr(view.base, "_views"):
        view.base._views = {}
    views, key = view.base._views, id(variable)
    views[key] = weakref.ref(variable, lambda _: views.pop(key, None))
    return variable


def detach(variable: "Variable") -> None:
    """From now on it shares its elements with no other."""
    if view := getattr(variable, "_view", None):
        view.base._views.pop(id(variable), None)
        del variable._view
    for reference in list(getattr(variable, "_views", {}).values()):
        if (other := reference()) is not None:
            del variable._views[id(other)], other._view


def write(target: "Variable", value: "Variable", recording: "Recording | None") -> None:
    """Overwrites `target`, and all that shares its elements."""
    root = target
    while view := getattr(root, "_view", None):
        if view.write is None:
            raise ValueError("the output array is read-only")
        root, value = view.base, view.write(view.base, value)
    root._builder.assign(root, value)
    if recording:
        recording.written.add(root.name)
    _refresh(root, recording, root.name, is_contiguous=True)


def _refresh(
    base: "Variable", recording: "Recording | None", root: str, *, is_contiguous: bool
) -> None:
    for reference in list(getattr(base, "_views", {}).values()):
        variable = reference()
        if variable is None:
            continue
        view = variable._view
        if view.is_reshape:
            if not is_contiguous:
                raise TypeError(
                    "a reshape of a slice or a transpose may be a view or a copy, so a "
                    "program cannot write to their elements; use reshape(..., copy=True)"
                )
            if recording:
                recording.reshaped.add(root)
        variable._builder.assign(variable, view.read(base))
        _refresh(variable, recording, root, is_contiguous=is_contiguous and view.is_reshape)
