"""The hardware and the software that the figures belong to."""

import os
import platform
import re
import subprocess
import sys
import time
from pathlib import Path

from .form import CORES
from .yardsticks import COMPILER

_PACKAGES = ("paddlet", "numpy", "numexpr", "torch", "jax")


def _first_line(*command: str) -> str:
    return subprocess.check_output(command, text=True).partition("\n")[0]


def hardware() -> dict[str, str]:
    listing = subprocess.check_output(["env", "LC_ALL=C", "lscpu"], text=True)
    cpu = dict(re.findall(r"^\s*([^:\n]+): +(.+)$", listing, re.MULTILINE))
    huge_pages = Path("/sys/kernel/mm/transparent_hugepage/enabled")
    modes = re.findall(r"\[(\w+)]", huge_pages.read_text()) if huge_pages.exists() else ["none"]
    devices = _first_line(sys.executable, "-m", "paddlet", "devices")
    found = {
        "CPU": cpu.get("Model name", platform.machine()),
        "family": cpu.get("CPU family"),
        "model": cpu.get("Model"),
        "cores": str(CORES),
        "L2": cpu.get("L2 cache"),
        "L3": cpu.get("L3 cache"),
        "hypervisor": cpu.get("Hypervisor vendor"),
        "huge pages": modes[0],
        "Paddlet's instruction set": re.findall(r"threads?, (\w+)", devices)[0],
    }
    return {name: value for name, value in found.items() if value}


def versions() -> dict[str, str]:
    """Of the packages that the run has imported."""
    packages = [name for name in _PACKAGES if name in sys.modules]
    found = {name: str(sys.modules[name].__version__) for name in packages}
    return found | {"Python": platform.python_version(), "C++": _first_line(COMPILER, "--version")}


class LoadMeter:
    """Measures what else uses our cores. That hurts OpenMP's users most, and flatters Paddlet."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._others_at_start = self._others_seconds()

    def share(self) -> float:
        elapsed = time.monotonic() - self._start
        return max(0, self._others_seconds() - self._others_at_start) / (elapsed * CORES)

    @staticmethod
    def _others_seconds() -> float:
        ours = {f"cpu{index}" for index in os.sched_getaffinity(0)}
        ticks = 0
        for name, *fields in map(str.split, Path("/proc/stat").read_text().splitlines()):
            if name in ours:
                user, nice, system, _idle, _iowait, _irq, _softirq, steal = map(int, fields[:8])
                ticks += user + nice + system + steal
        return ticks / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])
