"""The `paddlet` command."""

import os
import signal
import sys

from paddlet import _core


def main() -> int:
    # Python's own handler would wait until the command returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run_command_line([os.fsencode(word) for word in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
