"""`load` and `Model`, on the tiny models that three releases of PaddlePaddle exported."""

import concurrent.futures
import pickle
import shutil

import numpy as np
import pytest

import oracle
import paddlet as pl
from checks import ROOT, assert_same

MODELS = ROOT / "tests/paddle/models"
CLASSIFIER = MODELS / "paddle3/classifier"
NAMES = [f"paddle1/{name}" for name in ("classifier", "networks", "spellings", "control_flow")]
NAMES += [f"paddle{release}/{name}" for release in (2, 3) for name in ("classifier", "decoder")]


@pytest.mark.parametrize("device", pl.devices(), ids=str)
@pytest.mark.parametrize("name", NAMES)
def test_gives_paddles_answers(name, device):
    oracle.assert_matches_saved_runs(pl.load(MODELS / name, device=device), MODELS / name)


@pytest.mark.parametrize("suffix", [".json", ".pdmodel"])
@pytest.mark.parametrize("name", NAMES)
def test_a_saved_copy_is_the_same_model(name, suffix, tmp_path):
    model = pl.load(MODELS / name)
    model.save(tmp_path / f"copy{suffix}")
    copy = pl.load(tmp_path)
    assert str(copy.program) == str(model.program)
    feed = oracle.saved_feed(model, MODELS / name, 0)
    for actual, expected in zip(copy.run(feed), model.run(feed), strict=True):
        assert_same(actual, expected)


def test_loads_from_memory():
    program, weights = (CLASSIFIER / name for name in ("model.json", "model.pdiparams"))
    model = pl.load(program.read_bytes(), memoryview(weights.read_bytes()))
    oracle.assert_matches_saved_runs(model, CLASSIFIER)
    with pytest.raises(TypeError, match="both as paths, or both as bytes"):
        pl.load(program.read_bytes(), weights)


def test_takes_inputs_by_position_and_returns_tensors():
    model, x = pl.load(CLASSIFIER / "model"), np.load(CLASSIFIER / "x0.npy")
    assert (model.input_names, model.output_names) == (["x0"], ["fetch_name_0"])
    (y,) = model.run([x], return_numpy=False)
    assert type(y) is pl.Tensor
    assert_same(y, model.run({"x0": x})[0])


@pytest.mark.parametrize(
    ("feed", "error", "words"),
    [
        ([], ValueError, "got 0 inputs"),
        ({}, ValueError, "x0"),
        (np.zeros((1, 3, 8, 8), "f"), TypeError, "expected a dict or a list"),
        ([np.zeros((1, 3, 8, 8))], TypeError, "float64"),
        ([np.zeros((1, 2, 8, 8), "f")], ValueError, "conv2d"),
    ],
)
def test_a_wrong_feed_is_refused_and_the_model_still_runs(feed, error, words):
    model = pl.load(CLASSIFIER)
    with pytest.raises(error, match=words):
        model.run(feed)
    oracle.assert_matches_saved_runs(model, CLASSIFIER)


def test_is_rebuilt_from_its_parts_which_are_copies():
    model = pl.load(CLASSIFIER)
    program, weights = pickle.loads(pickle.dumps((model.program, model.weights)))
    rebuilt = pl.Model(program, weights)
    for weight in weights.values():
        weight *= 0
    for each in (model, rebuilt):
        oracle.assert_matches_saved_runs(each, CLASSIFIER)
    name, _ = weights.popitem()
    with pytest.raises(ValueError, match=name):
        pl.Model(program, weights)


def test_threads_share_a_model():
    folder = MODELS / "paddle3/decoder"
    model = pl.load(folder)
    with concurrent.futures.ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: oracle.assert_matches_saved_runs(model, folder), range(40)))


def test_errors_name_the_file(tmp_path):
    with pytest.raises(OSError, match="absent"):
        pl.load(tmp_path / "absent")
    shutil.copy(CLASSIFIER / "model.json", tmp_path)
    (tmp_path / "model.pdiparams").write_bytes((CLASSIFIER / "model.pdiparams").read_bytes()[:-1])
    with pytest.raises(ValueError, match=r"model\.pdiparams"):
        pl.load(tmp_path)
    (tmp_path / "model.pdiparams").write_bytes(pickle.dumps({}))
    with pytest.raises(ValueError, match="pickles are never loaded"):
        pl.load(tmp_path)


def test_packed_weights_come_back_as_they_were(tmp_path):
    program = pl.Program()
    with pl.program_guard(program):
        program.output("y", pl.data("x", [-1, 600]) @ pl.persistable("w", [600, 70]) * 0.3)
    w = np.random.default_rng(0).standard_normal((600, 70), np.float32)
    pl.Model(program, {"w": w}).save(tmp_path / "model")
    weights = pl.load(tmp_path / "model").weights
    np.testing.assert_array_equal(weights["w"], w, strict=True)
    assert weights.__eq__(weights)
    assert "v" not in weights
    assert weights.get("v") is None
