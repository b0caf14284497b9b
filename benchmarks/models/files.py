"""Each model's files, in PaddlePaddle's format and as ONNX."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from .rows import Row, image

_TESTS = Path(__file__).parents[2] / "tests/paddle/python"
_EXPORTED = ("resnet18", "mobilenet_v3_large")


def program_in(folder: Path) -> Path:
    return next(path for path in sorted(folder.iterdir()) if path.suffix in (".json", ".pdmodel"))


def _run(*arguments: object) -> None:
    command = [sys.executable, "-B", *map(str, arguments)]
    subprocess.run(command, cwd=_TESTS, check=True, capture_output=True)


def _convert(folder: Path) -> None:
    program = program_in(folder)
    code = "import sys, paddle2onnx; paddle2onnx.export(*sys.argv[1:], opset_version=17)"
    try:
        _run("-c", code, program, program.with_suffix(".pdiparams"), folder / "model.onnx")
    except subprocess.CalledProcessError as error:
        print(f"paddle2onnx failed on {program}: {error.stderr[-300:]!r}", file=sys.stderr)


def prepare(row: Row, given: Path, work: Path) -> Path:
    """Returns its folder in `work`. A model that comes without weights is given seeded ones."""
    model = row.model
    folder = work.resolve() / model
    if (folder / "ready").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    if model in _EXPORTED:
        _run("-m", "exported", folder.parent, "full", model)
    elif (given / model).exists():
        shutil.copytree(given / model, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    else:
        source, sample = program_in(given.resolve() / "programs_only" / model), folder / "input.npy"
        np.save(sample, image(row.shapes()[0])[:1, :, :256, :256])
        _run("-m", "exported.seed", source, folder, sample)
    if not (folder / "model.onnx").exists():
        _convert(folder)
    (folder / "ready").touch()
    return folder
