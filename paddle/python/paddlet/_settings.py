"""Settings of the whole process."""

import operator

from paddlet import _core


def get_num_threads() -> int:
    """The most threads that an op uses: by default PADDLET_NUM_THREADS, or the CPUs available."""
    return _core.num_threads()


def set_num_threads(count: int) -> None:
    """Sets the most threads that an op uses. Only the last bits of float sums depend on it."""
    _core.set_num_threads(operator.index(count))


def release_idle_memory() -> None:
    """Gives the memory that is kept for later runs back to the system, on every device."""
    _core.release_idle_memory()
