"""The command's input files, and the inputs that bench makes up."""

import os
import re
import shlex
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

import paddlet as pl
from checks import ROOT, assert_same, run

COMMAND = [sys.executable, "-m", "paddlet"]
X, Y = np.array([[7, -7], [1, 9]], "int32"), np.array([2, -2], "int32")


@pytest.fixture
def paddlet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pl.jit(lambda x, y: x // y).program(X, Y).save("two.json")
    pl.jit(lambda x: x // 2).program(X).save("one.json")
    np.save("y.npy", Y)
    return lambda *words, status=0: run(*COMMAND, *words, cwd=tmp_path, status=status)


def safetensors_file(path, **arrays):
    safetensors.numpy.save_file({k: np.ascontiguousarray(v) for k, v in arrays.items()}, path)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed, safetensors_file])
def test_a_file_feeds_the_inputs_by_name(save, paddlet):
    save("both.npz", y=Y, x=np.asfortranarray(X), label=Y)
    save("stale.npz", x=X, y=-Y)
    save("day=1.npz", image=X)
    for operands in (
        ["both.npz"],
        ["x=both.npz", "y.npy"],
        ["stale.npz", "y=y.npy"],
        ["day=1.npz", "y=both.npz"],
        ["x=day=1.npz", "y=y.npy"],
    ):
        paddlet("run", "two.json", *operands, "--out=out")
        assert_same(np.load("out/out.npy"), X // Y)
        os.remove("out/out.npy")


def test_an_unused_array_may_have_a_type_that_paddlet_lacks(paddlet, tmp_path):
    safetensors_file(path := tmp_path / "in.safetensors", x=X, spare=np.zeros(1, "int16"))
    path.write_bytes(path.read_bytes().replace(b'"I16"', b'"E16"'))
    assert "[[ 3, -4]" in paddlet("run", "one.json", "in.safetensors")


def test_the_forms_of_npz(paddlet):
    np.savez("in_order.npz", X, Y)
    np.savez("more.npz", image=X, y=Y, notes=np.array([{}, "text"]))
    for operands in ["in_order.npz"], ["x=more.npz/image.npy", "more.npz"]:
        assert "[[ 3,  3],\n [ 0, -5]]" in paddlet("run", "two.json", *operands)


@pytest.mark.parametrize(
    ("operands", "status", "message"),
    [
        (["two.json", "y.npy"], 2, "as in x=y.npy"),
        (["one.json", "ab.npz"], 1, '"ab.npz" has "a", "b"; expected the inputs\' names'),
        (["one.json", "x=ab.npz"], 1, 'no array for the input "x"'),
        (["two.json", "xz.npz"], 1, '"y" is missing.*"xz.npz" has "x", "z"'),
        (["one.json", "xz.npz", "xz.npz"], 2, '"x" is given twice'),
        (["one.json", "cut.npz"], 1, "cut.npz.*truncated"),
    ],
)
def test_a_file_that_does_not_fit(operands, status, message, paddlet):
    np.savez("ab.npz", a=X, b=Y)
    np.savez("xz.npz", x=X, z=Y)
    np.savez("cut.npz", x=X)
    os.truncate("cut.npz", 200)
    assert re.search(message, paddlet("run", *operands, status=status))


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "ops"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def made_up(paddlet, *operands):
    return re.match("made-up inputs +(.*)", paddlet("bench", "--runs=1", *operands))[1]


def save_program(function, weights=None):
    with pl.program_guard(pl.Program()) as program:
        program.output("out", function())
    pl.Model(program, {k: np.ones(v, "f") for k, v in (weights or {}).items()}).save("m.json")


def test_bench_feeds_a_bert(paddlet):
    """It has 2 token types and 40 positions."""
    tables = {"words": [50, 4], "types": [2, 4], "positions": [40, 4]}

    def bert():
        ids, types, mask = (pl.data(name, [-1, -1], "int64") for name in ("ids", "t", "mask"))
        words, kinds, positions = (pl.persistable(*table) for table in tables.items())
        places = pl.cumsum(mask, axis=1) - 1
        return words[ids] + kinds[types] + positions[places]

    save_program(bert, tables)
    assert made_up(paddlet, "m.json") == "ids=1x32 t=1x32 mask=1x32"
    assert made_up(paddlet, "m.json", "t=3x7") == "ids=3x7 t=3x7 mask=3x7"
    assert "With ids=1x41 t=1x41 mask=1x41: " in paddlet("bench", "m.json", "ids=1x41", status=1)


def test_bench_keeps_ids_within_their_table(paddlet):
    """No one range would do for both inputs: the ids must be 0, and the divisor must not."""

    def function():
        ids, n = pl.data("ids", [9], "int64"), pl.data("n", [9], "int64")
        inputs = {"W": pl.persistable("w", [1, 1]), "Ids": ids[:, None]}
        quotient = pl.run_op("elementwise_floordiv", {"X": ids, "Y": n}, {"zero_division": "error"})
        return pl.run_op("lookup_table_v2", inputs) + quotient

    save_program(function, {"w": [1, 1]})
    assert made_up(paddlet, "m.json") == "ids=9 n=9"


def test_bench_finds_a_size_that_only_a_weight_tells(paddlet):
    save_program(lambda: pl.data("x", [-1, -1, -1]) @ pl.persistable("w", [77, 3]), {"w": [77, 3]})
    assert re.fullmatch(r"x=1x\d+x77", made_up(paddlet, "m.json"))
    assert made_up(paddlet, "m.json", "2x5x77") == "x=2x5x77"


def test_bench_makes_up_sequences(paddlet):
    model = ROOT / "tests/paddle/models/paddle2/sequences"
    assert made_up(paddlet, model) == "words=128"
    operands = ["words=10", "words.lod=4"]
    assert made_up(paddlet, model, "--lod", *operands) == " ".join(operands)


@pytest.mark.parametrize("name", ["a b", "it's", "$(x)*", "-x", "a'\n\\", "图"])
def test_benchs_inputs_can_be_pasted(name, paddlet):
    save_program(lambda: pl.data(name, [-1, 3]) + pl.data("scalar", []))
    shown = made_up(paddlet, "m.json")
    assert shown.endswith(("=1x3", "=1x3'"))
    line = f"{shlex.join(COMMAND)} bench --runs=1 m.json {shown.replace('1x3', '5x3')}"
    assert shown.replace("1x3", "5x3") in run("bash", "-c", line, cwd=os.getcwd())
