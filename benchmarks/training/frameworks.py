"""The two networks of examples/fashion_mnist.py, with AdamW, in each framework.

A form takes a network's name, a thread count and a dropout probability. It returns a step, which
takes NumPy arrays and returns the loss.
"""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Step = Callable[[NDArray[np.float32], NDArray[np.int64]], float]

NETWORKS = ("mlp", "conv")
PADDLET, PYTORCH = "Paddlet", "PyTorch"
RATE = 1e-3


def _first_value(index: int, shape: tuple[int, ...]) -> NDArray[np.float32]:
    """The same for both, so that their losses can be compared."""
    return np.random.default_rng(index).standard_normal(shape, np.float32) * np.float32(0.03)


def _paddlet(network: str, threads: int, dropout: float) -> Step:
    import paddlet as pl
    from paddlet import nn

    pl.set_num_threads(threads)
    with pl.program_guard(program := pl.Program()):
        x = pl.data("x", [-1, 1, 28, 28])
        if network == "mlp":
            x = pl.relu(nn.linear(nn.flatten(x), 256, name="0"))
            x = nn.linear(pl.relu(nn.linear(x, 128, name="1")), 10, name="2")
        else:
            x = nn.max_pool2d(pl.relu(nn.conv2d(x, 32, 3, padding=1, name="0")), 2)
            x = nn.max_pool2d(pl.relu(nn.conv2d(x, 64, 3, padding=1, name="1")), 2)
            x = pl.relu(nn.linear(nn.flatten(x), 128, name="2"))
            x = nn.linear(nn.dropout(x, dropout), 10, name="3")
        loss = nn.cross_entropy(x, pl.data("y", [-1], "int64")).mean()
        pairs = pl.optimizer.AdamW(RATE).minimize(loss, data_parallel=True)
    executor = pl.Executor()
    executor.run(program.startup)
    for parameter, _ in pairs:
        layer, part = parameter.name.split(".")
        executor.scope[parameter.name] = _first_value(
            2 * int(layer) + (part == "bias"), parameter.shape
        )
    return lambda x, y: float(executor.run(program, {"x": x, "y": y}, loss)[0])


def _pytorch(
    network: str, threads: int, dropout: float, *, channels_last: bool, compiles: bool
) -> Step:
    import torch
    from torch import nn

    torch.set_num_threads(threads)
    if network == "mlp":
        layers = [nn.Flatten(), nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 128), nn.ReLU()]
    else:
        layers = [nn.Conv2d(1, 32, 3, padding=1), nn.ReLU(inplace=True), nn.MaxPool2d(2)]
        layers += [nn.Conv2d(32, 64, 3, padding=1), nn.ReLU(inplace=True), nn.MaxPool2d(2)]
        layers += [nn.Flatten(), nn.Linear(3136, 128), nn.ReLU(), nn.Dropout(dropout)]
    model = nn.Sequential(*layers, nn.Linear(128, 10))
    for index, parameter in enumerate(model.parameters()):
        view = parameter.data.T if parameter.ndim == 2 else parameter.data
        view.copy_(torch.from_numpy(_first_value(index, view.shape)))
    if channels_last:
        model = model.to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(model.parameters(), RATE, fused=True)

    def loss_of(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
        return nn.functional.cross_entropy(model(x), y)

    forward = torch.compile(loss_of) if compiles else loss_of

    def step(x: NDArray[np.float32], y: NDArray[np.int64]) -> float:
        optimizer.zero_grad()
        loss = forward(torch.from_numpy(x), torch.from_numpy(y))
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


FORMS: dict[str, Callable[[str, int, float], Step]] = {
    PADDLET: _paddlet,
    PYTORCH: functools.partial(_pytorch, channels_last=False, compiles=False),
    f"{PYTORCH}, channels last": functools.partial(_pytorch, channels_last=True, compiles=False),
    f"{PYTORCH}, compiled": functools.partial(_pytorch, channels_last=True, compiles=True),
}
