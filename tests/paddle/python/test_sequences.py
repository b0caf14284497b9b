"""Batches of sequences, on a tiny model that PaddlePaddle 2.6 exported."""

import numpy as np
import pytest

import oracle
import paddlet as pl
from checks import ROOT

FOLDER = ROOT / "tests/paddle/models/paddle2/sequences"
SAVED = {path.stem: np.load(path) for path in FOLDER.glob("*.npy")}


def assert_runs_the_batch(model):
    assert model.input_names == ["words", "words.lod"]
    assert model.output_names[2:] == [model.output_names[1] + ".lod"]
    outputs = model.run([SAVED["words"], SAVED["offsets"]])
    oracle.assert_outputs_match(outputs, [SAVED[n] for n in ("pooled", "steps", "step_offsets")])


@pytest.mark.parametrize("device", pl.devices(), ids=str)
def test_a_batch_gives_paddles_answers_and_offsets(device):
    assert_runs_the_batch(pl.load(FOLDER, device=device, lod=True))


def test_a_plain_array_is_one_sequence():
    outputs = pl.load(FOLDER).run({"words": SAVED["words"][3:]})
    oracle.assert_outputs_match(outputs, [SAVED["pooled"][2:], SAVED["steps"][12:]])


@pytest.mark.parametrize("lod", [False, True])
def test_a_saved_copy_still_takes_batches(lod, tmp_path):
    pl.load(FOLDER, lod=lod).save(tmp_path / "copy.json")
    assert_runs_the_batch(pl.load(tmp_path, lod=True))


@pytest.mark.parametrize("offsets", [[1, 7], [0, 6], [0, 5, 3, 7], [0, 2**62, 7]])
def test_wrong_offsets_are_refused(offsets):
    with pytest.raises(ValueError, match="offsets that rise from 0 to the 7 rows"):
        pl.load(FOLDER, lod=True).run([SAVED["words"], np.int64(offsets)])
