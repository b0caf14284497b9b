"""Each model's files, in PaddlePaddle's format and as ONNX."""

import json
import os
import runpy
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np

from .rows import Row, Source, image

_ROOT = Path(__file__).parents[2]
_PADDLE2 = _ROOT / "build/venv-paddle2/bin/python"  # See scripts/benchmark.


def program_in(folder: Path) -> Path:
    return next(path for path in sorted(folder.iterdir()) if path.suffix in (".json", ".pdmodel"))


def _run(*arguments: object, packages: Path = _ROOT, python: object = sys.executable) -> None:
    command = [str(python), "-B", *map(str, arguments)]
    path = os.pathsep.join([str(packages), os.environ.get("PYTHONPATH", ".")])
    done = subprocess.run(
        command,
        cwd=_ROOT / "tests/paddle/python",
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        errors="replace",
    )
    if done.returncode != 0:
        raise ChildProcessError(done.stderr[-2000:])


def _convert(folder: Path) -> None:
    program = program_in(folder)
    packages = _ROOT
    if program.suffix == ".pdmodel":  # paddle2onnx 2 fails on most of those.
        packages = folder.parent / "paddle2onnx1"
        if not packages.exists():
            _run("-m", "pip", "install", "--no-deps", "--target", packages, "paddle2onnx==1.3.1")
    code = "import sys, paddle2onnx; paddle2onnx.export(*sys.argv[1:], opset_version=17)"
    files = program, program.with_suffix(".pdiparams"), folder / "model.onnx"
    try:
        _run("-c", code, *files, packages=packages)
    except ChildProcessError as error:
        print(f"paddle2onnx failed on {program}: {str(error)[-300:]!r}", file=sys.stderr)


def _copy_ocr_model(row: Row, models: Path, folder: Path) -> None:
    if (given := models / row.model).exists():
        shutil.copytree(given, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
        return
    sample = folder / "input.npy"
    np.save(sample, image(row.shapes()[0])[:1, :, :256, :256])
    _run("-m", "exported.seed", program_in(models / "programs_only" / row.model), folder, sample)


def _copy_corpus_model(row: Row, corpus: Path, folder: Path) -> None:
    """With the inputs, and any seeded weights, that the corpus's own comparison uses."""
    unpacked = folder.parent / "corpus"
    if not unpacked.exists():
        with tarfile.open(corpus / "models.tar.xz") as archive:
            archive.extractall(folder.parent, filter="data")
    entry = json.loads((unpacked / "manifest.json").read_text())["models"][row.model]
    given, compare = unpacked / row.model, runpy.run_path(str(corpus / "compare.py"))
    job, _ = compare["prepare"](given, entry, folder)
    program = Path(shutil.copyfile(job["program"], folder / "model.pdmodel"))
    if job["weights"]:
        weights = Path(job["weights"]).read_bytes()
    else:  # A file for each, and the combined file has them in the order of their names.
        names, _ = compare["read_protobuf"](program.read_bytes())
        weights = b"".join((given / name).read_bytes() for name in sorted(names))
    (folder / "seeded.pdiparams").unlink(missing_ok=True)
    program.with_suffix(".pdiparams").write_bytes(weights)


def prepare(row: Row, models: Path, corpus: Path, work: Path) -> Path:
    """Returns its program, in `work`. A model that comes without weights is given seeded ones."""
    folder = work.resolve() / row.model
    if not (folder / "ready").exists():
        folder.mkdir(parents=True, exist_ok=True)
        match row.source:
            case Source.OCR:
                _copy_ocr_model(row, models.resolve(), folder)
            case Source.NETWORKS:
                _run("-m", f"{__package__}.networks", row.model, folder)
            case Source.QUANTISED:
                name = row.model.removesuffix("_int8")
                _run("-m", f"{__package__}.quantise", name, folder, python=_PADDLE2)
            case Source.CORPUS:
                _copy_corpus_model(row, corpus, folder)
        if not (folder / "model.onnx").exists():
            _convert(folder)
        (folder / "ready").touch()
    return program_in(folder)
