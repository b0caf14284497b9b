"""State is never lost or torn, and a change to it never silently does nothing."""

import copy
import json
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

import paddlet as pl

FEED = {"x": [[1, 1]]}


def network(target):
    with pl.program_guard(pl.Program()) as program:
        y = pl.nn.linear(pl.data("x", [-1, 2]), 1)
        inference = program.for_inference(y)
        pl.optimizer.Momentum(0.02).minimize(((y - target) ** 2).mean())
    return program, inference


def test_two_programs_keep_their_unnamed_variables_apart(tmp_path):
    executor, networks = pl.Executor(), {target: network(target) for target in (5, -5)}
    for program, _ in networks.values():
        executor.run(program.startup)
    for _ in range(300):
        for program, _ in networks.values():
            executor.run(program, FEED)
    for target, (program, inference) in networks.items():
        assert executor.run(inference, FEED)[0].item() == pytest.approx(target, abs=1e-3)
        assert pl.Model(inference, executor.scope).run(FEED)[0].item() == pytest.approx(
            target, abs=1e-3
        )
        executor.save_checkpoint(tmp_path / f"{target}", program)
    # A program that is built again goes on from a checkpoint, and harms no other.
    program, inference = network(0)
    executor.load_checkpoint(tmp_path / "5", program)
    assert executor.run(inference, FEED)[0].item() == pytest.approx(5, abs=1e-3)
    assert executor.run(networks[-5][1], FEED)[0].item() == pytest.approx(-5, abs=1e-3)


def test_what_is_read_from_a_scope_or_a_model_is_read_only():
    (program, inference), executor = network(0), pl.Executor()
    executor.run(program.startup)
    model = pl.Model(inference, executor.scope)
    for weights in executor.scope, model.weights:
        with pytest.raises(ValueError, match="read-only"):
            weights["linear_0.bias"][0] = 1
        with pytest.raises(ValueError, match="read-only"):
            weights["linear_0.bias"].numpy()[0] = 1
    with pytest.raises(TypeError, match="does not support item assignment"):
        model.weights["linear_0.bias"] = np.ones(1, "f")
    with pytest.raises(TypeError):
        executor.scope.update({"linear_0.bias": [7], "other": object()})
    assert executor.scope["linear_0.bias"].tolist() == [0]


def test_settings_that_come_too_late_are_refused():
    with pl.program_guard(pl.Program()) as program:
        program.startup.random_seed = 7
        optimizer = pl.optimizer.SGD(0.1)
        optimizer.minimize(pl.nn.linear(pl.data("x", [1, 1]), 1).sum())
    assert program.random_seed == 7
    with pytest.raises(ValueError, match="set the seed first"):
        program.random_seed = 8
    with pytest.raises(AttributeError, match="give a variable"):
        optimizer.learning_rate = 0.01


def test_random_numbers_stay_new_in_inference():
    with pl.program_guard(pl.Program()) as program:
        inference = program.for_inference(pl.random_values(2) + 1)
    executor = pl.Executor()
    executor.run(program.startup)
    assert len({executor.run(inference)[0][0] for _ in range(3)}) == 3


SAVE = """
import sys, numpy as np, paddlet as pl
k = float(sys.argv[2])
with pl.program_guard(pl.Program()) as program:
    program.output("y", pl.persistable("w", []) * k)
pl.Model(program, {"w": np.float32(k)}).save(sys.argv[1])
"""


@pytest.mark.skipif(not shutil.which("strace"), reason="strace, which kills the save, is missing")
def test_a_save_that_is_killed_at_any_rename_leaves_a_whole_model(tmp_path):
    def save(k, *killer):
        command = [*killer, sys.executable, "-B", "-c", SAVE, tmp_path / "m", str(k)]
        return subprocess.run(command, check=False).returncode

    assert save(1) == 0
    latest, k = 1, 1
    for call in 1, 2, 3, 1, 4, 2, 4, 3, 5:
        k += 1
        inject = f"inject=rename,renameat,renameat2:error=EIO:signal=KILL:when={call}"
        save(k, "strace", "-o", "/dev/null", "-e", inject)
        answers = {pl.load(path).run([])[0].item() for path in (tmp_path / "m", tmp_path)}
        assert answers in ({latest**2}, {k**2})
        latest = k if answers == {k**2} else latest
    assert latest > 1


def test_a_checkpoint_aligns_its_tensors_and_skips_what_it_does_not_need(tmp_path):
    values = {
        "a": np.uint8([1, 2, 3]),
        "b": np.float64([4]),
        "c": np.int16([5]),
        "d": np.float32([6]),
    }
    with pl.program_guard(pl.Program()) as program:
        for name, value in values.items():
            pl.persistable(name, value.shape, value.dtype)
    executor, path = pl.Executor(), tmp_path / "state"
    executor.scope.update(values)
    executor.save_checkpoint(path, program)
    length = int.from_bytes(path.read_bytes()[:8], "little")
    header, data = json.loads(path.read_bytes()[8 : 8 + length]), path.read_bytes()[8 + length :]
    for name, value in values.items():
        assert (8 + length + header[name]["data_offsets"][0]) % value.itemsize == 0
        assert safetensors.numpy.load_file(path)[name] == pytest.approx(value)

    header["unused"] = {
        "dtype": "F8_E4M3",
        "shape": [2],
        "data_offsets": [len(data), len(data) + 2],
    }
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + data + b"ab")
    executor = pl.Executor()
    executor.load_checkpoint(path, program)
    assert {name: x.tolist() for name, x in executor.scope.items()} == {
        name: x.tolist() for name, x in values.items()
    }


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_of_a_program_has_its_own_layers(clone):
    with pl.program_guard(pl.Program()) as first:
        y = pl.nn.linear(pl.ones((1, 1)), 1)
        pl.optimizer.SGD(0.25).minimize(((y - 5) ** 2).sum())
    executor, second = pl.Executor(), clone(first)
    executor.run(first.startup)
    executor.run(first)
    executor.run(second.startup)
    np.testing.assert_allclose(executor.run(first.for_inference(y))[0], [[5]], 1e-6)
