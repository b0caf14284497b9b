"""Makes `import paddle` give Paddlet."""

import importlib
import pathlib
import sys

# It holds the module `paddle`. A folder on the path, unlike an import hook, reaches the processes
# that `multiprocessing` starts.
FOLDER = str(pathlib.Path(__file__).with_name("_stand_in"))


def install_as_paddle() -> None:
    """Makes `import paddle` give `paddlet.inference` as `paddle.inference`, in this process.

    Call it before importing the application. Any other part of `paddle` then raises an error that
    says what is covered.
    """
    if (imported := sys.modules.get("paddle")) is not None:
        if getattr(imported, "Tensor", None) is sys.modules["paddlet"].Tensor:
            return
        raise RuntimeError(
            f"{imported!r} has been imported already; call install_as_paddle() before that"
        )
    sys.modules.pop("paddle", None)  # None there would forbid the import.
    sys.path.insert(0, FOLDER)
    importlib.import_module("paddle")
