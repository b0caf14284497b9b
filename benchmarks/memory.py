"""A process's memory. It imports nothing large, so a worker may measure itself with it."""

import re
from pathlib import Path


def status_bytes(figure: str, process: int | str = "self") -> int:
    """VmRSS is what is resident now, and VmHWM the most that has been."""
    (kibibytes,) = re.findall(rf"{figure}:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(kibibytes) * 1024
