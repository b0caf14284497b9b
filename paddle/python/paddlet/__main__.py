"""The `paddlet` command."""

import os
import signal
import sys

from paddlet import _core


def main() -> int:
    # Python's own handler would wait until the command returned. An ignored signal stays ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run_command_line([os.fsencode(word) for word in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
