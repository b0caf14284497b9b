"""Runs a program that was written for Paddle Inference on Paddlet, with no change to it.

Usage: python -m paddlet.as_paddle SCRIPT [ARGUMENT...]
       python -m paddlet.as_paddle -m MODULE [ARGUMENT...]
"""

import os
import runpy
import sys

from paddlet._as_paddle import FOLDER, install_as_paddle


def _main(arguments: list[str]) -> None:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__, end="")
        return
    is_module = arguments[:1] == ["-m"]
    sys.argv = arguments[is_module:]
    if not sys.argv or sys.argv[0].startswith("-"):
        print(__doc__, end="", file=sys.stderr)
        sys.exit(2)
    if not is_module:
        if not os.path.exists(sys.argv[0]):
            print(f"paddlet.as_paddle: there is no file {sys.argv[0]!r}", file=sys.stderr)
            sys.exit(2)
        # As `python SCRIPT` has its folder on the path, and not the working one.
        if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
            sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[0]))

    install_as_paddle()
    # For the Pythons that the program starts, such as a server's workers.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [FOLDER, os.getenv("PYTHONPATH")]))
    if is_module:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(os.path.abspath(sys.argv[0]), run_name="__main__")


if __name__ == "__main__":
    _main(sys.argv[1:])
