"""A few steps of each example that trains. docs/training.md has their full results."""

import gzip
import pathlib
import re
import sys

import numpy as np
import pytest

import oracle
import paddlet as pl
from checks import ROOT, built, mpirun, run

DEBIANS = pathlib.Path("/usr/share/datasets/fashion-mnist")
TRAIN = sys.executable, "-B", ROOT / "examples/fashion_mnist.py"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """The first images of each part, with one part unpacked, as people have them."""
    if not DEBIANS.is_dir():
        pytest.skip("dataset-fashion-mnist is not installed")
    folder = tmp_path_factory.mktemp("data")
    for path in DEBIANS.glob("*.gz"):
        count = 2560 if "train" in path.name else 500
        header, row = (16, 784) if "images" in path.name else (8, 1)
        with gzip.open(path) as file:
            start = file.read(header + count * row)
        start = start[:4] + count.to_bytes(4, "big") + start[8:]
        if "train" in path.name:
            (folder / path.name).write_bytes(gzip.compress(start, 1))
        else:
            (folder / path.stem).write_bytes(start)
    return folder


def assert_learnt(printed, share=0.5, least_accuracy=0.6):
    first, last = map(float, re.search(r"loss from (\S+) to (\S+)", printed).groups())
    assert last < first * share
    assert float(re.search(r"test accuracy ([\d.]+)", printed)[1]) > least_accuracy


@pytest.mark.parametrize(("network", "precision"), [("mlp", "bfloat16"), ("conv", "float32")])
def test_the_loss_falls(data, tmp_path, network, precision):
    options = "--data", data, "--out", tmp_path, "--precision", precision
    assert_learnt(run(*TRAIN, network, *options, "--epochs", "2"))
    assert (tmp_path / f"{network}.png").stat().st_size > 0
    (shares,) = pl.load(tmp_path / network).run([np.zeros((3, 1, 28, 28), np.float32)])
    assert shares.shape == (3, 10)
    resumed = run(*TRAIN, network, *options, "--epochs", "2.1", "--resume")
    assert float(re.search(r"loss from (\S+)", resumed)[1]) < 1.2


def test_on_two_ranks(data):
    assert_learnt(mpirun(2, *TRAIN, "mlp", "--data", data, "--epochs", "2"))


def test_in_cpp(data, tmp_path):
    program = built("bin/fashion_mnist")
    assert float(run(program, data, "2", cwd=tmp_path).split()[-1]) > 0.6
    assert "<polyline" in (tmp_path / "loss.svg").read_text()


def test_fine_tuning(data):
    script = sys.executable, "-B", ROOT / "examples/fine_tune.py"
    model = oracle.outside_model("ppocr_v2_cls")
    assert_learnt(run(*script, model, "--data", data, "--steps", "60"), 0.7, 0.4)


def test_missing_data_is_named(tmp_path):
    assert "Install dataset-fashion-mnist" in run(*TRAIN, "mlp", "--data", tmp_path, status=1)
