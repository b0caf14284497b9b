"""Layers, optimisers, mixed precision, checkpoints and export."""

import pickle

import numpy as np
import pytest
import safetensors.numpy
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch.nn import functional

import oracle
import paddlet as pl
from paddlet import nn
from paddlet.optimizer import SGD, AdamW, Momentum


@pytest.fixture(autouse=True)
def program():
    with pl.program_guard(program := pl.Program()):
        yield program


def started(program):
    executor = pl.Executor()
    executor.run(program.startup)
    return executor


def batch(seed, size=8):
    random = np.random.default_rng(seed)
    return {
        "x": np.float32(random.normal(size=(size, 2, 8, 8))),
        "y": random.integers(3, size=size),
    }


def classifier(dropout=0.0):
    x = pl.data("x", [-1, 2, 8, 8])
    x = nn.conv2d(x, 4, 3, padding=1, bias=False, name="a")
    x = nn.max_pool2d(pl.relu(nn.batch_norm(x, name="b")), 2)
    x = nn.avg_pool2d(nn.conv2d(x, 6, 2, stride=2, groups=2, name="c"), 2, stride=1)
    x = nn.layer_norm(nn.dropout(nn.flatten(x), dropout), name="d")
    logits = nn.linear(nn.gelu(x), 3, name="e")
    return logits, nn.cross_entropy(logits, pl.data("y", [-1], "int64")).mean()


def torch_loss(p, x, y):
    x = functional.conv2d(torch.tensor(x), p["a.weight"], padding=1)
    x = functional.batch_norm(x, None, None, p["b.weight"], p["b.bias"], training=True)
    x = functional.max_pool2d(x.relu(), 2)
    x = functional.conv2d(x, p["c.weight"], p["c.bias"], stride=2, groups=2)
    x = functional.avg_pool2d(x, 2, stride=1).flatten(1)
    x = functional.gelu(functional.layer_norm(x, [6], p["d.weight"], p["d.bias"]))
    return functional.cross_entropy(x @ p["e.weight"] + p["e.bias"], torch.tensor(y))


@pytest.mark.parametrize(
    ("ours", "theirs", "options", "clipping"),
    [
        (SGD, torch.optim.SGD, {}, {}),
        (SGD, torch.optim.SGD, {"weight_decay": 0.1}, {"clip_value": 0.05}),
        (Momentum, torch.optim.SGD, {"momentum": 0.8}, {"clip_norm": 0.5}),
        (Momentum, torch.optim.SGD, {"momentum": 0.9, "nesterov": True, "weight_decay": 0.1}, {}),
        (AdamW, torch.optim.AdamW, {"weight_decay": 0.2}, {"clip_norm": 100.0}),
    ],
)
def test_steps_match_pytorch(program, ours, theirs, options, clipping):
    _, loss = classifier()
    pairs = ours(pl.data("rate", []), **options).minimize(loss, **clipping)
    executor = started(program)
    twins = {x.name: torch.tensor(executor.scope[x.name].numpy()) for x, _ in pairs}
    optimizer = theirs([twin.requires_grad_() for twin in twins.values()], **options)
    for step, rate in enumerate([0.05, 0.02, 0.0, 0.03, 0.01]):
        feed = batch(step, size=5 + step)
        optimizer.param_groups[0]["lr"] = rate
        optimizer.zero_grad()
        (expected := torch_loss(twins, **feed)).backward()
        torch.nn.utils.clip_grad_value_(twins.values(), clipping.get("clip_value", np.inf))
        torch.nn.utils.clip_grad_norm_(twins.values(), clipping.get("clip_norm", np.inf))
        optimizer.step()
        assert_allclose(executor.run(program, feed | {"rate": rate}, loss), expected.item(), 1e-4)
    assert len(twins) == 9
    for name, twin in twins.items():
        assert_allclose(executor.scope[name], twin.detach(), atol=2e-5, err_msg=name)


def test_an_embedding_learns_only_the_rows_that_it_gave(program):
    ids = pl.data("ids", [-1], "int64")
    SGD(1).minimize((nn.embedding(ids, 4, 2, name="e") + nn.embedding(ids, 4, 2, name="e")).sum())
    executor = started(program)
    before = executor.scope["e.weight"].numpy()
    executor.run(program, {"ids": [3, 1, 3]})
    assert_allclose(before - executor.scope["e.weight"], [[0, 0], [2, 2], [0, 0], [4, 4]], 1e-6)


def test_inference_normalises_by_the_running_statistics(program):
    y = nn.batch_norm(pl.data("x", [-1, 1]), momentum=0.75, epsilon=0.25)
    executor = started(program)
    assert_allclose(executor.run(program, {"x": [[1], [7]]}, y)[0][1], 3 / 9.25**0.5, 1e-6)
    # The mean is now 1, and the variance 3.
    inferred = executor.run(program.for_inference(y), {"x": [[4]]})
    assert_allclose(inferred, 3 / 3.25**0.5, 1e-6)


def test_dropout_draws_afresh_and_its_gradient_follows(program):
    x = pl.data("x", [-1])
    y = nn.dropout(x, 0.75)
    fetches = [y, *pl.gradients(y.sum(), [x])]
    executor = started(program)
    feed = {"x": np.ones(40_000, np.float32)}
    (first, gradient), (second, _) = (executor.run(program, feed, fetches) for _ in range(2))
    assert set(first) == {0, 4}
    assert_array_equal(gradient, first)
    assert abs(first.mean() - 1) < 0.03
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.02
    assert_array_equal(executor.run(program.for_inference(y), feed)[0], feed["x"])


def test_first_values_depend_on_the_seed_and_the_name_alone():
    def first_values(seed, *names):
        with pl.program_guard(program := pl.Program()):
            program.random_seed = seed
            for name in names:
                pl.parameter(name, [50_000], pl.Normal())
        scope = started(pickle.loads(pickle.dumps(program))).scope
        return {name: scope[name].numpy() for name in names}

    threads = pl.get_num_threads()
    values = first_values(1, "a", "b")
    pl.set_num_threads(threads + 1)
    try:
        assert_array_equal(first_values(1, "b")["b"], values["b"])
    finally:
        pl.set_num_threads(threads)
    for other in values["a"], first_values(2, "b")["b"]:
        assert abs(np.corrcoef(other, values["b"])[0, 1]) < 0.02


@pytest.mark.parametrize("half", ["float16", "bfloat16"])
def test_mixed_precision_keeps_updates_that_16_bits_would_lose(program, half):
    x = pl.data("x", [1, 1])
    y = x @ pl.parameter("w", [1, 1], 1.0)
    SGD(2**-16).minimize(y.sum(), precision=half)
    executor = started(program)
    (product,) = executor.run(program, {"x": [[1 + 2**-12]]}, y)
    assert_array_equal(product, np.float32([[1]]), strict=True)
    assert executor.scope["w"].item() == 1 - 2**-16


def test_the_loss_scale_backs_off_from_overflow_and_grows_again(program):
    loss = (pl.data("x", [1, 1]) @ pl.parameter("w", [1, 1], 0.0)).sum()
    AdamW(1).minimize(loss, precision="float16", loss_scale=2**17, growth_interval=2)
    executor = started(program)
    seen = []
    for _ in range(5):
        executor.run(program, {"x": [[1]]})
        seen.append(
            [executor.scope[n].item() for n in ("optimizer_0.loss_scale", "optimizer_0.step")]
        )
    assert seen == [[2**16, 0], [2**15, 0], [2**15, 1], [2**16, 2], [2**15, 2]]
    assert executor.scope["w"].item() == pytest.approx(-1.99)


def test_scaling_saves_a_gradient_that_would_underflow(program):
    loss = (pl.data("x", [1, 1]) @ pl.parameter("w", [1, 1], 0.0)).sum() * 2**-30
    SGD(1).minimize(loss, precision="float16")
    executor = started(program)
    executor.run(program, {"x": [[1]]})
    assert executor.scope["w"].item() == -(2**-30)


def test_the_loss_scale_stops_at_1(program):
    loss = (pl.data("x", [1, 1]) @ pl.parameter("w", [1, 1], 0.0)).sum()
    SGD(1).minimize(loss, precision="float16")
    executor = started(program)
    for x in [np.inf] * 200 + [3]:
        executor.run(program, {"x": [[x]]})
    assert executor.scope["w"].item() == -3


@pytest.mark.parametrize("half", ["float16", "bfloat16"])
def test_state_is_never_narrowed(program, half):
    y = (pl.data("x", [1, 1]) @ pl.parameter("w", [1, 1], 1.0))[0, 0]
    total = pl.parameter("total", [], 4096.0)
    pl.assign(total + y, total)
    SGD(2**-16).minimize(y)
    program.use_mixed_precision(half)
    executor = started(program)
    executor.run(program, {"x": [[1]]})
    assert (executor.scope["total"].item(), executor.scope["w"].item()) == (4097, 1 - 2**-16)


def test_a_number_that_float16_cannot_hold_keeps_its_op_wide(program):
    y = pl.data("x", [1, 1]) @ pl.parameter("w", [1, 1], 1.0)
    fetches = [y / 1e5, pl.where(y > 99, y, -1e9), y * pl.full([], 1e-9), 1 - pl.sigmoid(y)]
    program.use_mixed_precision("float16")
    results = started(program).run(program, {"x": [[9]]}, fetches)
    assert_allclose(np.ravel(results), [9e-5, -1e9, 9e-9, 1 / (1 + np.exp(9))], 1e-3)


def test_a_later_loss_does_not_reach_through_an_update(program):
    first, second = pl.parameter("first", [], 1.0), pl.parameter("second", [], 2.0)
    SGD(0.1).minimize((first * second) ** 2, first)
    pairs = AdamW(0).minimize(first * second)
    assert [parameter.name for parameter, _ in pairs] == ["first", "second"]
    assert_allclose(started(program).run(program, {}, [g for _, g in pairs]), [2, 0.2], 1e-6)


def test_inference_stores_no_state(program):
    x = pl.data("x", [-1, 1])
    y = nn.batch_norm(x, name="shared") - nn.batch_norm(x * 2, name="shared")
    SGD(0.1).minimize(y.sum() * pl.data("weight", []))
    inference = program.for_inference(nn.batch_norm(y, name="shared"))
    executor = started(program)
    executor.run(inference, {"x": [[1], [5]]})
    assert (executor.scope["shared.mean"].item(), executor.scope["shared.bias"].item()) == (0, 0)


@pytest.mark.parametrize(("frozen", "x"), [(True, [1, 2]), (False, [np.inf, 2]), (False, [])])
def test_statistics_stay_if_frozen_or_if_a_batch_has_none(program, frozen, x):
    nn.batch_norm(pl.data("x", [-1, 1]), frozen_statistics=frozen, name="norm")
    executor = started(program)
    executor.run(program, {"x": np.float32(x)[:, None]})
    assert (executor.scope["norm.mean"].item(), executor.scope["norm.variance"].item()) == (0, 1)


def test_named_optimisers_share_an_executor():
    executor = pl.Executor()
    for name in "a", "b":
        with pl.program_guard(program := pl.Program()):
            SGD(name=f"for_{name}").minimize(pl.parameter(name, [], 1.0) * 2)
        executor.run(program.startup)
        executor.run(program)
    assert set(executor.scope) == {"a", "b", "for_a.step", "for_b.step"}


def test_a_checkpoint_resumes_to_the_same_bits_and_is_safetensors(program, tmp_path):
    _, loss = classifier(dropout=0.2)
    AdamW(0.01).minimize(loss)
    first, second = started(program), pl.Executor()
    for step in range(3):
        first.run(program, batch(step))
    first.save_checkpoint(tmp_path / "ours", program)
    state = safetensors.numpy.load_file(tmp_path / "ours")
    assert (state["optimizer_0.step"], state["random_0.step"]) == (3, 3)
    safetensors.numpy.save_file(state, tmp_path / "theirs")
    second.load_checkpoint(tmp_path / "theirs", program)
    for executor in first, second:
        for step in range(3, 6):
            executor.run(program, batch(step))
    for name in state:
        assert first.scope[name].numpy().tobytes() == second.scope[name].numpy().tobytes()


@pytest.mark.parametrize("device", pl.devices(), ids=str)
def test_a_checkpoint_loads_onto_the_executors_device(program, tmp_path, device):
    pl.parameter("w", [2], 3.0)
    started(program).save_checkpoint(tmp_path / "state", program)
    executor = pl.Executor(device)
    executor.load_checkpoint(tmp_path / "state", program)
    assert (executor.scope["w"].device, executor.scope["w"].tolist()) == (device, [3, 3])


@pytest.mark.parametrize("precision", ["float32", "float16"])
@pytest.mark.parametrize("release", ["paddle3", "paddle2"])
def test_paddle_runs_the_export(program, tmp_path, release, precision):
    logits, loss = classifier(dropout=0.2)
    inference = program.for_inference(nn.softmax(logits))
    AdamW(0.01).minimize(loss, precision=precision)
    executor = started(program)
    for step in range(5):
        executor.run(program, batch(step))
    pl.Model(inference, executor.scope).save(tmp_path / "trained")
    feed = {"x": batch(9, size=3)["x"]}
    expected = executor.run(inference, feed)
    (theirs,) = oracle.infer_all([(tmp_path / "trained.pdmodel", feed)], tmp_path, release)
    oracle.assert_outputs_match(theirs, expected)
    oracle.assert_outputs_match(pl.load(tmp_path / "trained").run(feed), expected)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda loss: SGD(-1).minimize(loss), "learning_rate is -1"),
        (lambda loss: AdamW(beta2=1).minimize(loss), "beta2 is 1"),
        (lambda loss: SGD().minimize(loss, clip_norm=0, precision="float16"), "clip_norm is 0"),
        (lambda loss: SGD().minimize(loss, precision="int8"), "expected float16 or bfloat16"),
        (lambda loss: SGD().minimize(loss, []), "parameters is empty"),
        (lambda loss: SGD().minimize(loss, [loss]), "no persistable variable"),
        (lambda loss: SGD("fast").minimize(loss), "learning_rate is 'fast'"),
        (lambda loss: nn.linear(loss, 3), "an axis of features"),
        (lambda loss: nn.dropout(loss, 2), "dropout_prob is 2"),
        (lambda _: pl.parameter("e.bias", [3], 0), "e.bias"),
        (lambda _: pl.parameter("w", [-1], 0), "sizes that are known"),
        (lambda _: pl.parameter("w", [3], np.ones(2)), r"\[3\]"),
    ],
)
def test_what_is_refused_changes_nothing(program, attempt, message):
    _, loss = classifier()
    before = str(program), str(program.startup)
    with pytest.raises((TypeError, ValueError), match=message):
        attempt(loss)
    assert (str(program), str(program.startup)) == before


def test_a_step_before_the_startup_program_says_so(program):
    SGD().minimize(classifier()[1])
    with pytest.raises(ValueError, match="startup"):
        pl.Executor().run(program, batch(0))
