"""Third-party models, from the folder in PADDLET_MODELS. docs/models.md says what it holds."""

import numpy as np
import pytest

import oracle
import paddlet as pl

REFERENCES = [
    ("fit_a_line_2018", "input", "ref_0"),
    ("ppocr_v2_cls", "input", "ref_0"),
    ("ppocr_v2_cls", "input_32x100", "ref_32x100_0"),
    ("ppocr_v2_rec_en", "input", "ref_0"),
    ("ppocr_v3_det_en", "input", "ref_0"),
]

OTHER_SHAPES = {
    "ppocr_v2_cls": [(5, 3, 48, 100), (1, 3, 61, 77)],
    "ppocr_v2_rec_en": [(3, 3, 32, 320), (1, 3, 32, 37)],
    "ppocr_v3_det_en": [(2, 3, 64, 160), (1, 3, 32, 32)],
}

WITHOUT_WEIGHTS = {
    "ppocr_v4_det/inference.pdmodel": [(1, 3, 64, 96), (2, 3, 32, 64)],
    "ppocr_v4_rec/inference.pdmodel": [(1, 3, 48, 96), (2, 3, 48, 40)],
    "slanet/inference.pdmodel": [(1, 3, 64, 96), (2, 3, 96, 64)],
    "pir_ppocr_v5_det/inference.json": [(1, 3, 64, 96), (2, 3, 32, 64)],
    "pir_ppocr_v5_rec/inference.json": [(1, 3, 48, 96), (2, 3, 48, 40)],
    "pir_slanet/inference.json": [(1, 3, 64, 96), (2, 3, 96, 64)],
}


def noise(shape, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, shape).astype("f")


def assert_matches_paddle(program, feeds, scratch):
    answers = oracle.infer_all([(program, feed) for feed in feeds], scratch)
    for device in pl.devices():
        model = pl.load(program, device=device)
        for feed, expected in zip(feeds, answers, strict=True):
            oracle.assert_outputs_match(model.run(feed), expected, 1e-4)


@pytest.mark.parametrize("device", pl.devices(), ids=str)
@pytest.mark.parametrize(("name", "given", "expected"), REFERENCES)
def test_matches_its_reference(name, given, expected, device):
    folder = oracle.outside_model(name)
    (output,) = pl.load(folder, device=device).run([np.load(folder / f"{given}.npy")])
    np.testing.assert_allclose(output, np.load(folder / f"{expected}.npy"), 0, 1e-4, strict=True)


def test_the_regression_takes_any_batch():
    folder = oracle.outside_model("fit_a_line_2018")
    (output,) = pl.load(folder).run([np.load(folder / "input.npy")[[0] * 7]])
    np.testing.assert_allclose(output, np.load(folder / "ref_0.npy")[[0] * 7], 0, 1e-4, strict=True)


@pytest.mark.parametrize("name", OTHER_SHAPES)
def test_matches_paddle_at_other_sizes(name, tmp_path):
    folder = oracle.outside_model(name)
    image = np.load(folder / "input.npy")
    feeds = []
    for shape in OTHER_SHAPES[name]:
        picks = [np.arange(new) * old // new for new, old in zip(shape, image.shape, strict=True)]
        feeds.append({"x": image[np.ix_(*picks)]})
    assert_matches_paddle(folder / "inference.pdmodel", feeds, tmp_path)


@pytest.mark.parametrize("name", WITHOUT_WEIGHTS)
def test_matches_paddle_with_seeded_weights(name, tmp_path):
    source, shapes = oracle.outside_model("programs_only") / name, WITHOUT_WEIGHTS[name]
    np.save(tmp_path / "sample.npy", noise(shapes[0], seed=2))
    oracle.run_module("exported.seed", source, tmp_path, tmp_path / "sample.npy")
    assert_matches_paddle(tmp_path / source.name, [{"x": noise(s)} for s in shapes], tmp_path)

    # Or else a match would say nothing of the early layers.
    model = pl.load(tmp_path / source.name)
    first, second = (model.run([noise(shapes[0], seed)])[0] for seed in (0, 1))
    assert np.abs(first - second).max() > 1e-2
    assert np.mean(np.abs(first - 0.5) > 0.499999) < 0.9


def test_branches_match_paddle(tmp_path):
    source = oracle.outside_model("programs_only/pir_ifelse/model.json")
    feeds = [{"0": np.array(a), "1": np.array(b)} for a in (0, 1, 2) for b in (1, 2)]
    assert_matches_paddle(source, feeds, tmp_path)
