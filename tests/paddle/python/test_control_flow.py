"""Branches and loops, and their gradients, against plain Python on PyTorch's tensors."""

import types

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import oracle
import paddlet as pl
from modes import MODES


def plain_loop(cond, body, values):
    while cond(*values):
        values = body(*values)
    return values


TORCH = types.SimpleNamespace(
    **vars(torch) | {"cond": lambda holds, a, b: a() if holds else b(), "while_loop": plain_loop}
)


def branch(xp, x, w):
    return xp.cond(x.sum() > 0, lambda: xp.sqrt(x.sum()) * w, lambda: x * x)


def loop(xp, x, w):
    return xp.while_loop(
        lambda y, i: i < x.sum(), lambda y, i: [xp.tanh(y * w) + x, i + 1], [x, 0]
    )[0]


def swapping(xp, x, w):
    a, b, _ = xp.while_loop(lambda a, b, i: i < 3, lambda a, b, i: [b, a * b + 1, i + 1], [x, w, 0])
    return a - b


def growing(xp, x, w):
    return xp.while_loop(lambda y: y.shape[0] < 7, lambda y: [xp.concat([y, y[-1:] * w[:1]])], [x])[
        0
    ]


def nested(xp, x, w):
    def step(y, i):
        return xp.cond(i % 2 == 0, lambda: loop(xp, xp.sin(y) + 1, w), lambda: y * w), i + 1

    return xp.while_loop(lambda y, i: i < 3, step, [x, 0])[0]


def filling(xp, x, w):
    def step(y, i):
        filled = y * 1
        filled[i] = y[i - 1] * w[i] + x[i]
        return filled, i + 1

    return xp.while_loop(lambda y, i: i < x.shape[0], step, [x * 0, 0])[0]


def only_the_last_step(xp, x, w):
    return xp.while_loop(lambda y, i: i < x.sum(), lambda y, i: [w * w * i, i + 1], [x, 0])[0]


@pytest.mark.parametrize("x", [[1.5, 0.25, 1.0], [-2.0, 0.5]], ids=["positive", "negative"])
@pytest.mark.parametrize(
    "function", [branch, loop, swapping, growing, nested, filling, only_the_last_step]
)
def test_values_and_gradients(function, x):
    arrays = np.array(x), np.array([0.5, -0.7, 0.9][: len(x)])
    tensors = [torch.tensor(array, requires_grad=True) for array in arrays]
    expected = function(TORCH, *tensors)
    for mode in MODES:
        assert_allclose(mode(lambda *a: function(pl, *a), *arrays), expected.detach(), atol=1e-13)
    gradients = pl.grad(lambda *a: pl.sin(function(pl, *a)).sum(), (0, 1))(*arrays)
    wanted = torch.autograd.grad(expected.sin().sum(), tensors, materialize_grads=True)
    assert_allclose(np.array(gradients), np.array(wanted), atol=1e-12)


def test_a_declared_size_may_change_in_a_loop():
    with pl.program_guard(pl.Program()) as program:
        x = pl.data("x", [2, 1])
        (y,) = pl.while_loop(lambda y: y.sum() < 9, lambda y: pl.concat([y, y], 1), [x])
        (slope,) = pl.gradients(y.sum(), x)
    assert y.shape[0] == 2
    results = pl.Executor().run(program, {"x": [[1], [2]]}, [y, slope])
    assert [result.tolist() for result in results] == [[[1] * 4, [2] * 4], [[4], [4]]]


def test_a_branch_has_second_derivatives():
    second = pl.grad(pl.grad(lambda x: pl.cond(x > 0, lambda: x**3, lambda: x**2)))
    assert [second(2.0), second(-2.0)] == [12, 2]


def test_results_may_be_trees_and_sizes_outlive_a_block():
    def function(x):
        size = x.shape[0] + 1
        chosen = pl.cond(
            x[0] > 0, lambda: {"a": x * size, "b": (None, 1)}, lambda: {"b": (None, 2), "a": x[1:]}
        )
        return chosen["a"] + size + chosen["b"][1]

    for mode in MODES:
        assert [mode(function, np.array(x)).tolist() for x in ([1, 2], [0, 2])] == [[7, 10], [7]]


def test_layers_and_state_inside_blocks_train(tmp_path):
    with pl.program_guard(pl.Program()) as program:
        x, count = pl.data("x", [-1, 2]), pl.parameter("count", [], 0, "int64")
        y, _ = pl.while_loop(
            lambda y, i: i < 3, lambda y, i: [pl.tanh(pl.nn.linear(y, 2)), i + 1], [x, 0]
        )
        inference = program.for_inference(y)
        pl.cond(x.sum() > 0, lambda: pl.assign(count + 1, count))
        loss = pl.nn.functional.mse_loss(y, x[:, ::-1] / 2)
        pl.optimizer.Adam(0.05).minimize(loss)
    program.save(tmp_path / "training.json")
    executor, feed = pl.Executor(), {"x": np.float32([[1, 0], [0, 1]])}
    executor.run(program.startup)
    losses = [executor.run(program, feed, loss)[0] for _ in range(150)]
    executor.run(pl.Program.load(tmp_path / "training.json"), {"x": [[-1, -1]]})
    assert losses[-1] < losses[0] / 20
    assert executor.scope["count"] == 150
    model = pl.Model(inference, executor.scope)
    model.save(tmp_path / "model")
    (outputs,) = oracle.infer_all([(tmp_path / "model.pdmodel", feed)], tmp_path, "paddle3")
    oracle.assert_outputs_match(outputs, model.run(feed))


def test_the_gradient_of_a_loop_with_dropout_drops_the_same():
    def loss(x):
        return pl.while_loop(lambda y, i: i < 2, lambda y, i: [pl.nn.dropout(y), i + 1], [x, 0])[
            0
        ].sum()

    x = np.arange(1.0, 100.0)
    value, gradient = pl.value_and_grad(loss)(x)
    assert set(gradient.tolist()) == {0, 4}
    assert value == gradient @ x


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda x: pl.cond(x > 0, lambda: x, lambda: x), "expected one element"),
        (lambda x: pl.cond(x[0], lambda: x, lambda: x[0]), "value 0 of one branch"),
        (lambda x: pl.cond(x[0], lambda: x, lambda: (x, x)), "differ in structure"),
        (
            lambda x: pl.while_loop(lambda y: y[0], lambda y: y > 0, [x]),
            "value 0 of the body is bool",
        ),
        (lambda x: pl.while_loop(lambda y: y[0], lambda y: y, x), "expected a list"),
    ],
)
def test_a_refused_block_leaves_the_program_usable(build, message):
    with pl.program_guard(pl.Program()) as program:
        x = pl.data("x", [2])
        with pytest.raises((TypeError, ValueError), match=message):
            build(x)
        y = pl.cond(x[0], lambda: x + 1, lambda: x)
    assert pl.Executor().run(program, {"x": [1, 2]}, y)[0].tolist() == [2, 3]


@pytest.mark.parametrize("in_loop", [False, True])
def test_for_inference_reaches_into_blocks(in_loop, tmp_path):
    with pl.program_guard(pl.Program()) as program:
        x = pl.data("x", [-1, 2])

        def layers(y):
            return pl.nn.dropout(pl.nn.batch_norm(y, epsilon=3))

        if in_loop:
            y, _ = pl.while_loop(lambda y, i: i < 1, lambda y, i: [layers(y), i + 1], [x, 0])
        else:
            y = pl.cond(x.sum() > 0, lambda: layers(x), lambda: x)
    executor, inference = pl.Executor(), program.for_inference(y)
    executor.run(program.startup)
    for _ in range(2):
        assert_allclose(executor.run(inference, {"x": [[2, 4], [6, 8]]}), [[[1, 2], [3, 4]]])
    pl.Model(inference, executor.scope).save(tmp_path / "model")


def test_a_loop_draws_anew_on_each_turn():
    def draws(x):
        return pl.while_loop(
            lambda y: y.sum() < 9, lambda y: pl.concat([y, pl.random.rand(1)]), [x]
        )[0]

    traced = pl.jit(draws)
    numbers = pl.concat([traced(pl.zeros(0)), traced(pl.zeros(0))]).tolist()
    assert len(set(numbers)) == len(numbers) > 18
    with pl.program_guard(pl.Program()) as program:
        inference = program.for_inference(draws(pl.zeros(0)))
    executor = pl.Executor()
    executor.run(program.startup)
    numbers = np.concatenate(executor.run(inference) + executor.run(inference))
    assert len(set(numbers)) == len(numbers)


def test_a_number_takes_the_type_of_the_other_branch():
    def function(x):
        return pl.cond(x > 0, lambda: (x, 0.5), lambda: (0, x))

    results = [MODES[1](function, np.float32(x)) for x in (2, -2)]
    assert [[y.item() for y in pair] for pair in results] == [[2, 0.5], [0, -2]]
    assert {y.dtype for pair in results for y in pair} == {np.dtype("float32")}


def test_a_block_cannot_change_pythons_objects():
    def rebinding(x):
        def branch():
            nonlocal x
            x = x * 2

        pl.cond(x > 0, branch)
        return x

    def appending(x):
        seen = []
        pl.cond(x > 0, lambda: seen.append(x))
        return seen

    for function in rebinding, appending:
        with pytest.raises(TypeError, match="return the value instead"):
            pl.jit(function)(np.float32(1))


def test_a_write_at_an_array_of_indices_does_not_then_assign_to_a_slice():
    """That would read the old value again, and so cost a loop a copy in each step."""
    with pl.program_guard(pl.Program()) as program:
        x = pl.data("x", [-1, 2]).copy()
        x[pl.data("rows", [-1], "int64")] = 7
        program.output("y", x)
    (y,) = pl.Executor().run(program, {"x": np.zeros((3, 2), "f"), "rows": [0, 2]})
    assert y.tolist() == [[7, 7], [0, 0], [7, 7]]
    assert "index_put" in str(program)
    assert "set_value" not in str(program)
