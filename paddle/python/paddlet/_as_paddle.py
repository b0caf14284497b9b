"""Makes `import paddle` give Paddlet."""

import importlib
import os
import sys

# It holds the module `paddle`. A folder on the path, unlike an import hook, reaches the processes
# that `multiprocessing` starts.
FOLDER = os.path.join(os.path.dirname(__file__), "_stand_in")


def install_as_paddle() -> None:
    """Makes `import paddle` give `paddlet.inference` as `paddle.inference`, in this process.

    Call it before importing the application. Any other part of `paddle` then raises an error that
    says what is covered.
    """
    if (imported := sys.modules.get("paddle")) is not None:
        if getattr(imported, "__file__", None) == os.path.join(FOLDER, "paddle.py"):
            return
        raise RuntimeError(
            f"{imported!r} has been imported already; call install_as_paddle() before that"
        )
    sys.modules.pop("paddle", None)  # None there would forbid the import.
    sys.path.insert(0, FOLDER)
    importlib.import_module("paddle")
    sys.path.insert(1, sys.path.pop(0))  # Scripts take the first entry for their own folder.
