"""PaddlePaddle gives the C++ op records' results, from the models that Paddlet exports."""

import pathlib
import subprocess

import numpy as np
import pytest

import oracle

WRITER = pathlib.Path(__file__).parents[3] / "build/dev/tests/write_samples"


def arrays(folder, pattern):
    return {path.stem: np.load(path) for path in sorted(folder.glob(pattern))}


def test_paddle_agrees_with_every_records_reference(tmp_path):
    if not WRITER.exists():
        pytest.skip("the C++ tests are not built; run scripts/test --build")
    subprocess.run([WRITER, tmp_path / "samples"], check=True)
    folders = sorted((tmp_path / "samples").iterdir())
    assert folders
    jobs = [(folder / "model.pdmodel", arrays(folder, "in*.npy")) for folder in folders]
    faults = []
    for folder, outputs in zip(folders, oracle.infer_all(jobs, tmp_path), strict=True):
        try:
            oracle.assert_outputs_match(outputs, list(arrays(folder, "out*.npy").values()))
        except AssertionError as error:
            faults.append(f"{folder.name}: {error}")
    assert not faults, "\n".join(faults)
