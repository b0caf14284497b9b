"""PaddlePaddle gives the C++ op records' results, from the models that Paddlet exports."""

import pathlib
import subprocess

import numpy as np
import pytest

import oracle

WRITER = pathlib.Path(__file__).parents[3] / "build/dev/tests/write_samples"

# PaddlePaddle 3 has dropped most of these ops.
OLD_OPS = ("sequence_",)


def arrays(folder, pattern):
    return {path.stem: np.load(path) for path in sorted(folder.glob(pattern))}


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    if not WRITER.exists():
        pytest.skip("the C++ tests are not built; run scripts/test --build")
    folder = tmp_path_factory.mktemp("samples")
    subprocess.run([WRITER, folder], check=True)
    return sorted(folder.iterdir())


@pytest.mark.parametrize("release", ["paddle2", "paddle3"])
def test_paddle_agrees_with_every_records_reference(release, samples, tmp_path):
    folders = [path for path in samples if path.name.startswith(OLD_OPS) == (release == "paddle2")]
    assert folders
    jobs = [(folder / "model.pdmodel", arrays(folder, "in*.npy")) for folder in folders]
    faults = []
    for folder, outputs in zip(folders, oracle.infer_all(jobs, tmp_path, release), strict=True):
        try:
            oracle.assert_outputs_match(outputs, list(arrays(folder, "out*.npy").values()))
        except AssertionError as error:
            faults.append(f"{folder.name}: {error}")
    assert not faults, "\n".join(faults)
