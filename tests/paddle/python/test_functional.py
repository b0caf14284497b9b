"""The layers, losses and schedules, and their gradients, against PyTorch."""

import numpy as np
import pytest
import safetensors.numpy
import torch
from numpy.testing import assert_allclose
from torch.nn import functional as G

import paddlet as pl
import samples
from checks import assert_tensor
from modes import MODES, flat
from paddlet.nn import functional as F

MASK = np.array([[1, 1, 0, 1, 0], [0, 1, 1, 1, 1]], bool)[:, None, None]
LABELS = np.array([2, -100, 0, 1])
LENGTHS = [2, 4, 1]


def rotated(x, interleaved):
    pairs = (x[..., ::2], x[..., 1::2]) if interleaved else x.chunk(2, -1)
    angles = torch.arange(3.0).double()[:, None] * 100 ** -(torch.arange(2.0).double() / 2)
    z = torch.complex(*pairs) * torch.exp(1j * angles)
    return torch.view_as_real(z).flatten(-2) if interleaved else torch.cat([z.real, z.imag], -1)


def recurrent(kind, x, weights, state=None, lengths=None, **options):
    module = kind(x.shape[2], weights[1].shape[1], batch_first=True, **options).double()
    if lengths:
        x = torch.nn.utils.rnn.pack_padded_sequence(x, lengths, True, False)
    named = dict(zip(dict(module.named_parameters()), weights, strict=True))
    output, last = torch.func.functional_call(module, named, (x, state))
    return (torch.nn.utils.rnn.pad_packed_sequence(output, True)[0] if lengths else output), last


def weight_shapes(gates, *widths):
    return [
        shape
        for n in widths
        for shape in [(gates * 2, n), (gates * 2, 2), (gates * 2,), (gates * 2,)]
    ]


HEADS = [(2, 4, 3, 4), (2, 2, 5, 4), (2, 2, 5, 6)]

# The shapes of the arguments, Paddlet's function, and PyTorch's.
CASES = {
    "linear": ([(2, 3), (4, 3), (4,)], lambda *a: F.linear(*a, transposed=True), G.linear),
    "conv2d": (
        [(1, 4, 5, 5), (2, 2, 3, 2), (2,)],
        lambda *a: F.conv2d(*a, stride=2, padding=(1, 0), groups=2),
        lambda *a: G.conv2d(*a, 2, (1, 0), groups=2),
    ),
    "conv2d_transpose": (
        [(1, 2, 3, 3), (2, 3, 3, 3), (3,)],
        lambda *a: F.conv2d_transpose(*a, stride=2, padding=1, output_padding=1),
        lambda *a: G.conv_transpose2d(*a, 2, 1, 1),
    ),
    "embedding": (
        [(4, 3)],
        lambda w: F.embedding([[1, 1], [3, 0]], w),
        lambda w: w[torch.tensor([[1, 1], [3, 0]])],
    ),
    "layer_norm": ([(2, 3, 4), (4,), (4,)], F.layer_norm, lambda x, *a: G.layer_norm(x, [4], *a)),
    "rms_norm": ([(2, 4), (4,)], F.rms_norm, lambda x, w: G.rms_norm(x, [4], w, 1e-6)),
    "group_norm": (
        [(2, 4, 3), (4,), (4,)],
        lambda x, *a: F.group_norm(x, 2, *a),
        lambda x, *a: G.group_norm(x, 2, *a),
    ),
    "batch_norm": (
        [(2, 2, 3), (2,)],
        lambda x, w: F.batch_norm(x, [1.0, 2.0], [3.0, 4.0], w),
        lambda x, w: G.batch_norm(x, *torch.tensor([[1, 2], [3, 4]]).double(), w),
    ),
    "attention": (
        [(3, 4), (5, 4), (5, 2), (3, 5)],
        lambda *a: F.attention(*a, scale=0.3),
        lambda *a: G.scaled_dot_product_attention(*a, scale=0.3),
    ),
    "shared heads": (
        HEADS,
        lambda *a: F.attention(*a, MASK),
        lambda *a: G.scaled_dot_product_attention(*a, torch.tensor(MASK), enable_gqa=True),
    ),
    "causal": (
        HEADS,
        lambda *a: F.attention(*a, causal=True),
        lambda *a: G.scaled_dot_product_attention(
            *a, torch.ones(3, 5).tril(2) > 0, enable_gqa=True
        ),
    ),
    "nothing visible": (
        [(2, 3)] * 3,
        lambda *a: F.attention(*a, [[0, 0], [1, 1]]),
        lambda *a: G.scaled_dot_product_attention(*a) * torch.tensor([[0], [1]]),
    ),
    "nothing finite": (
        [(2, 3)] * 3,
        lambda *a: F.attention(*a, [[-np.inf], [0]]),
        lambda *a: G.scaled_dot_product_attention(*a) * torch.tensor([[0], [1]]),
    ),
    "rotary": (
        [(2, 3, 4)],
        lambda x: F.rotary_embedding(x, pl.arange(3), base=100),
        lambda x: rotated(x, False),
    ),
    "interleaved": (
        [(3, 4)],
        lambda x: F.rotary_embedding(x, [0, 1, 2], base=100, interleaved=True),
        lambda x: rotated(x, True),
    ),
    "lstm": (
        [(3, 4, 5), (2, 3, 2), (2, 3, 2), *weight_shapes(4, 5, 2)],
        lambda x, h, c, *w: F.lstm(x, w, state=(h, c)),
        lambda x, h, c, *w: recurrent(torch.nn.LSTM, x, w, (h, c), num_layers=2),
    ),
    "gru": (
        [(3, 4, 5), *weight_shapes(3, 5, 5, 4, 4)],
        lambda x, *w: F.gru(x, w, bidirectional=True, lengths=LENGTHS),
        lambda x, *w: recurrent(
            torch.nn.GRU, x, w, None, LENGTHS, num_layers=2, bidirectional=True
        ),
    ),
    "nearest": (
        [(1, 2, 3, 4)],
        lambda x: F.resize(x, scale=1.5),
        lambda x: G.interpolate(x, scale_factor=1.5),
    ),
    "linear resize": (
        [(1, 2, 3, 4)],
        lambda x: F.resize(x, (x.shape[2] * 2, 8), mode="linear"),
        lambda x: G.interpolate(x, (6, 8), mode="bilinear"),
    ),
    "cubic": (
        [(1, 1, 4, 4)],
        lambda x: F.resize(x, 5, mode="cubic", align_corners=True),
        lambda x: G.interpolate(x, 5, mode="bicubic", align_corners=True),
    ),
    "cross_entropy": (
        [(4, 3)],
        lambda x: F.cross_entropy(x, LABELS),
        lambda x: G.cross_entropy(x, torch.tensor(LABELS)),
    ),
    "nll_loss": (
        [(4, 3)],
        lambda x: F.nll_loss(x, LABELS),
        lambda x: G.nll_loss(x, torch.tensor(LABELS)),
    ),
    "mse_loss": ([(2, 3)] * 2, F.mse_loss, G.mse_loss),
    "l1_loss": (
        [(2, 3)] * 2,
        lambda *a: F.l1_loss(*a, reduction="sum"),
        lambda *a: G.l1_loss(*a, reduction="sum"),
    ),
    "huber_loss": (
        [(2, 3)] * 2,
        lambda *a: F.huber_loss(*a, delta=0.7, reduction="none"),
        lambda *a: G.huber_loss(*a, delta=0.7, reduction="none"),
    ),
    "binary": (
        [(5,)] * 2,
        lambda *a: F.binary_cross_entropy(*map(pl.sigmoid, a)),
        lambda *a: G.binary_cross_entropy(*map(torch.sigmoid, a)),
    ),
    "with logits": (
        [(5,)] * 2,
        F.binary_cross_entropy_with_logits,
        G.binary_cross_entropy_with_logits,
    ),
    "kl_div": (
        [(2, 3)] * 2,
        lambda x, y: F.kl_div(x, y * y, reduction="sum"),
        lambda x, y: G.kl_div(x, y * y, reduction="sum"),
    ),
}


def leaves(tree):
    return pl._trees.leaves(tree)


@pytest.mark.parametrize("name", CASES)
def test_values_and_gradients(name):
    shapes, function, reference = CASES[name]
    rng = np.random.default_rng(0)
    arrays = [rng.normal(size=shape) for shape in shapes]
    tensors = [torch.tensor(array, requires_grad=True) for array in arrays]
    expected = leaves(reference(*tensors))
    # In a program, a recurrent layer's weights must have declared sizes.
    for mode in MODES[: 2 if name in ("lstm", "gru") else 3]:
        for actual, wanted in zip(flat(mode(function, *arrays)), expected, strict=True):
            assert_allclose(actual, wanted.detach().numpy(), atol=1e-12, strict=True)
    sum(y.sin().sum() for y in expected).backward()
    gradients = pl.grad(lambda xs: sum(pl.sin(y).sum() for y in leaves(function(*xs))))(
        tuple(arrays)
    )
    for actual, tensor in zip(gradients, tensors, strict=True):
        assert_allclose(actual, tensor.grad.numpy(), atol=1e-11)


def run_layer(build, *arrays):
    """The layer's results, and its weights by name."""
    with pl.program_guard(pl.Program()) as program:
        results = build(
            *(pl.data(f"x{i}", [-1, *x.shape[1:]], x.dtype) for i, x in enumerate(arrays))
        )
    executor = pl.Executor()
    executor.run(program.startup)
    executor.scope.update(
        {
            name: pl.random_values(x.shape, None, x.dtype, seed=i)
            for i, (name, x) in enumerate(executor.scope.items())
        }
    )
    feed = {f"x{i}": x for i, x in enumerate(arrays)}
    return executor.run(program, feed, leaves(results)), dict(executor.scope.items())


@pytest.mark.parametrize(
    ("layer", "function"),
    [
        (lambda x: pl.nn.rms_norm(x, name="n"), lambda x, w: F.rms_norm(x, w["n.weight"])),
        (
            lambda x: pl.nn.group_norm(x, 2, name="n"),
            lambda x, w: F.group_norm(x, 2, w["n.weight"], w["n.bias"]),
        ),
        (
            lambda x: pl.nn.conv2d_transpose(x, 6, 3, stride=2, groups=2, name="n"),
            lambda x, w: F.conv2d_transpose(x, w["n.weight"], w["n.bias"], stride=2, groups=2),
        ),
    ],
)
def test_a_layer_is_its_function(layer, function):
    x = np.random.default_rng(0).normal(size=(2, 4, 3, 3))
    (actual,), weights = run_layer(layer, x)
    assert_allclose(actual, function(x, weights), atol=1e-12)


@pytest.mark.parametrize(
    ("layer", "kind"), [(pl.nn.lstm, torch.nn.LSTM), (pl.nn.gru, torch.nn.GRU)]
)
def test_recurrent_layers_have_pytorchs_weights(layer, kind):
    x = np.random.default_rng(0).normal(size=(2, 3, 4))
    results, weights = run_layer(lambda x: layer(x, 5, layers=2, bidirectional=True, name="n"), x)
    module = kind(4, 5, 2, batch_first=True, bidirectional=True).double()
    module.load_state_dict({name[2:]: torch.tensor(w.numpy()) for name, w in weights.items()})
    for actual, expected in zip(results, leaves(module(torch.tensor(x))), strict=True):
        assert_allclose(actual, expected.detach().numpy(), atol=1e-12)


def test_multi_head_attention():
    x, context = np.random.default_rng(0).normal(size=(2, 2, 3, 8))
    (actual,), weights = run_layer(
        lambda x, c: pl.nn.multi_head_attention(x, 2, context=c, name="n"), x, context
    )
    w = {name[2:]: torch.tensor(value.numpy().T) for name, value in weights.items()}
    module = torch.nn.MultiheadAttention(8, 2, batch_first=True).double()
    joined = {
        f"in_proj_{part}": torch.cat([w[f"{each}.{part}"] for each in ("query", "key", "value")])
        for part in ("weight", "bias")
    }
    module.load_state_dict(
        joined | {"out_proj.weight": w["out.weight"], "out_proj.bias": w["out.bias"]}
    )
    assert_allclose(
        actual, module(*map(torch.tensor, (x, context, context)))[0].detach(), atol=1e-12
    )


def test_a_cache_gives_what_the_whole_sequence_does():
    def both(x):
        def attend(part, **cache):
            return pl.nn.multi_head_attention(part, 2, causal=True, rotary=True, name="n", **cache)

        first, cache = attend(x[:, :3], cache=())
        return attend(x), pl.concat([first, attend(x[:, 3:], cache=cache)[0]], 1)

    (whole, in_parts), _ = run_layer(both, np.random.default_rng(0).normal(size=(2, 5, 8)))
    assert_allclose(in_parts, whole, atol=1e-12)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: F.mse_loss(x, x[:, 0]), "shape"),
        (lambda x: F.mse_loss(x, x, reduction="all"), "reduction is 'all'"),
        (lambda x: F.resize(x[None]), "either a size or a scale"),
        (lambda x: F.lstm(x[None], [x]), "1 weights; expected 4"),
        (lambda x: F.conv2d(x, x, stride=(1, 2, 3)), "stride has 3 numbers"),
        (lambda x: F.linear(x, None), "weight is None"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(pl.ones((2, 2)))


def test_a_loss_of_integers_neither_wraps_nor_cuts_the_target():
    assert F.l1_loss(np.uint8([1, 2]), np.uint8([2, 1])).item() == 1
    assert F.mse_loss([1, 2], [1.5, 2.5]).item() == 0.25


schedulers = torch.optim.lr_scheduler


@pytest.mark.parametrize(
    ("schedule", "scheduler"),
    [
        (pl.optimizer.LinearDecay(5, 0.1), lambda o: schedulers.LinearLR(o, 1, 0.1, 5)),
        (pl.optimizer.CosineDecay(8, 0.2), lambda o: schedulers.CosineAnnealingLR(o, 8, 0.02)),
        (pl.optimizer.ExponentialDecay(0.81, 2), lambda o: schedulers.ExponentialLR(o, 0.9)),
        (pl.optimizer.StepDecay(0.5, 3), lambda o: schedulers.StepLR(o, 3, 0.5)),
        (
            pl.optimizer.MilestoneDecay(0.5, [2, 5]),
            lambda o: schedulers.MultiStepLR(o, [2, 5], 0.5),
        ),
        (
            pl.optimizer.Warmup(3, pl.optimizer.StepDecay(0.5, 2)),
            lambda o: schedulers.SequentialLR(
                o, [schedulers.LinearLR(o, 1 / 3, 1, 2), schedulers.StepLR(o, 2, 0.5)], [3]
            ),
        ),
        (
            lambda step: 1 / (1 + step),
            lambda o: schedulers.LambdaLR(o, lambda step: 1 / (1 + step)),
        ),
    ],
)
def test_adam_on_a_schedule_that_resumes_from_a_checkpoint(schedule, scheduler, tmp_path):
    with pl.program_guard(pl.Program()) as program:
        loss = pl.sin(pl.parameter("w", [2], [1, -2], "float64")).sum()
        pl.optimizer.Adam(0.1, weight_decay=0.3, schedule=schedule).minimize(loss)
    w = torch.tensor([1, -2], dtype=torch.float64, requires_grad=True)
    adam = torch.optim.Adam([w], 0.1, weight_decay=0.3)
    rates = scheduler(adam)
    executor = pl.Executor()
    executor.run(program.startup)
    for step in range(8):
        if step == 4:
            executor.save_checkpoint(tmp_path / "state", program)
            executor = pl.Executor()
            executor.load_checkpoint(tmp_path / "state", program)
        executor.run(program)
        adam.zero_grad()
        w.sin().sum().backward()
        adam.step()
        rates.step()
        assert_allclose(executor.scope["w"], w.detach(), rtol=1e-12)


def test_safetensors_by_name(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "weights.safetensors"
    arrays = {f"größe.{dtype}": samples.values(rng, dtype, (2, 3)) for dtype in samples.DTYPES}
    arrays |= {"empty": np.zeros((0, 2)), "number": np.array(3)}
    safetensors.numpy.save_file(arrays, path, metadata={"format": "pt"})
    loaded = pl.load_safetensors(path)
    assert loaded.keys() == arrays.keys()
    for name, array in arrays.items():
        assert_tensor(loaded[name], array)
    whole = path.read_bytes()
    for broken in (
        b"",
        whole[:20],
        whole[:-1],
        whole.replace(b"[2,3]", b"[9,3]"),
        whole.replace(b"F64", b"C64"),
        b"version https://git-lfs",
    ):
        path.write_bytes(broken)
        with pytest.raises(ValueError, match=r"weights\.safetensors"):
            pl.load_safetensors(path)
