"""Starts an application on either runtime.

The applications are in an environment of their own, whose Python is PADDLET_OCR_PYTHON. It has
neither runtime, so that nothing can fall back on PaddlePaddle.
"""

import dataclasses
import functools
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

APPLICATIONS = ("rapidocr", "paddleocr")
PADDLET, PADDLE = RUNTIMES = ("Paddlet", "PaddlePaddle")


@dataclasses.dataclass
class Reading:
    printed: list[str]
    text: list[str]
    runtime: str  # What `paddle.inference.get_version()` gave.
    peak_bytes: int
    seconds: list[float]  # For each page. The first counts from the start of the process.


@functools.cache
def packages() -> Path:
    """The folder that the applications are installed in."""
    ask = "import sysconfig; print(sysconfig.get_path('purelib'), end='')"
    return Path(subprocess.check_output([os.environ["PADDLET_OCR_PYTHON"], "-c", ask], text=True))


def read_page(application: str, runtime: str, threads: int, runs: int) -> Reading:
    script = [Path(__file__).with_name("read_page.py"), application, str(threads), str(runs)]
    with tempfile.TemporaryDirectory() as folder:
        if runtime == PADDLET:
            ours = Path(importlib.util.find_spec("paddlet").origin).parent
            Path(folder, "paddlet").symlink_to(ours)
            python, path = [os.environ["PADDLET_OCR_PYTHON"], "-m", "paddlet.as_paddle"], folder
        else:
            python, path = [sys.executable], packages()
            script.append("--old-ir")
        environment = os.environ | {"PYTHONPATH": str(path)}
        start = time.monotonic()
        done = subprocess.run(
            [*python, *script], cwd=folder, env=environment, capture_output=True, text=True
        )
    if done.returncode != 0:
        raise RuntimeError(f"{application} failed on {runtime}:\n{done.stderr[-4000:]}")
    report = json.loads(done.stdout)
    ends = report.pop("ends")
    seconds = [end - before for before, end in zip([start, *ends], ends, strict=False)]
    return Reading(**report, seconds=seconds)
