"""Trains a small network on Fashion-MNIST, plots its loss, and exports it.

    pip install . matplotlib tqdm
    python examples/fashion_mnist.py conv
    mpirun -n 2 python examples/fashion_mnist.py conv

The data is Debian's package dataset-fashion-mnist, or the four files in the folder --data.
"""

import argparse
import gzip
import math
import pathlib
import sys
import zlib

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from tqdm import tqdm

import paddlet as pl
from paddlet import nn

Bytes = NDArray[np.uint8]

DEBIANS_FOLDER = "/usr/share/datasets/fashion-mnist"
BATCH = 128


def mlp(x: pl.Variable) -> pl.Variable:
    x = pl.relu(nn.linear(nn.flatten(x), 256))
    x = pl.relu(nn.linear(x, 128))
    return nn.linear(x, 10)


def conv(x: pl.Variable) -> pl.Variable:
    x = nn.max_pool2d(pl.relu(nn.conv2d(x, 32, 3, padding=1)), 2)
    x = nn.max_pool2d(pl.relu(nn.conv2d(x, 64, 3, padding=1)), 2)
    x = pl.relu(nn.linear(nn.flatten(x), 128))
    return nn.linear(nn.dropout(x, 0.25), 10)


def read_idx(path: pathlib.Path) -> Bytes:
    """The file may be packed, and may then have .gz after its name."""
    path = path if path.exists() else path.with_name(path.name + ".gz")
    try:
        data = path.read_bytes()
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        if len(data) < 4 or not data.startswith(b"\0\0\x08"):
            raise ValueError("it is no IDX file of bytes")
        shape = np.frombuffer(data, ">u4", data[3], offset=4)
        return np.frombuffer(data, np.uint8, offset=4 + shape.nbytes).reshape(shape)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        sys.exit(f"cannot read {path}: {error}\nInstall dataset-fashion-mnist, or give --data.")


def read_part(folder: pathlib.Path, part: str) -> tuple[Bytes, Bytes]:
    images = read_idx(folder / f"{part}-images-idx3-ubyte")
    return images[:, None], read_idx(folder / f"{part}-labels-idx1-ubyte")


def feed_of(images: Bytes) -> dict[str, NDArray[np.float32]]:
    return {"images": images / np.float32(255)}


def accuracy(model: pl.Model, images: Bytes, labels: Bytes) -> float:
    parts = np.array_split(images, math.ceil(len(images) / BATCH))
    guesses = np.concatenate([model.run(feed_of(part))[0].argmax(axis=1) for part in parts])
    return float(np.mean(guesses == labels))


def plot(losses: dict[int, float], path: pathlib.Path) -> None:
    figure = Figure(layout="tight")
    axes = figure.add_subplot(xlabel="step", ylabel="training loss", yscale="log")
    axes.plot(list(losses), list(losses.values()), linewidth=0.5)
    figure.savefig(path)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("network", choices=["mlp", "conv"])
    add("--data", type=pathlib.Path, default=DEBIANS_FOLDER, help="default: %(default)s")
    add("--epochs", type=float, default=10, help="default: %(default)s")
    add("--precision", choices=["float32", "float16", "bfloat16"], default="float32")
    add("--gpu", action="store_true", help="train on a GPU: one for each rank")
    add("--out", type=pathlib.Path, default="trained", help="default: %(default)s")
    add("--resume", action="store_true", help="go on from the checkpoint in --out")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    rank, ranks = pl.distributed.rank(), pl.distributed.world_size()
    images, labels = read_part(arguments.data, "train")
    test = read_part(arguments.data, "t10k")
    arguments.out.mkdir(parents=True, exist_ok=True)
    prefix = arguments.out / arguments.network
    checkpoint = prefix.with_suffix(".safetensors")

    with pl.program_guard(program := pl.Program()):
        network = mlp if arguments.network == "mlp" else conv
        logits = network(pl.data("images", [-1, 1, 28, 28]))
        inference = program.for_inference(nn.softmax(logits))
        loss = nn.cross_entropy(logits, pl.data("labels", [-1], "int64")).mean()
        optimizer = pl.optimizer.AdamW(learning_rate=pl.data("rate", []))
        optimizer.minimize(loss, precision=arguments.precision, data_parallel=True)

    executor = pl.Executor(pl.CUDAPlace(pl.distributed.local_rank()) if arguments.gpu else None)
    executor.run(program.startup)
    if arguments.resume:
        executor.load_checkpoint(checkpoint, program)

    per_epoch = math.ceil(len(images) / BATCH)
    first = executor.scope["optimizer_0.step"].item()
    end = math.ceil(arguments.epochs * per_epoch)
    losses = {}
    for step in (bar := tqdm(range(first, end), initial=first, total=end, disable=rank > 0)):
        epoch, index = divmod(step, per_epoch)
        if index == 0 or step == first:
            order = np.random.default_rng(epoch).permutation(len(images))
            batches = np.array_split(order, per_epoch)
        rows = batches[index][rank::ranks]
        feed = feed_of(images[rows]) | {"labels": labels[rows].astype(np.int64)}
        (losses[step],) = executor.run(program, feed | {"rate": 2e-3 * (1 - step / end)}, loss)
        bar.set_postfix(loss=f"{losses[step]:.3f}", refresh=False)
        if rank == 0 and (index == per_epoch - 1 or step == end - 1):
            executor.save_checkpoint(checkpoint, program)

    if rank == 0:
        model = pl.Model(inference, executor.scope)
        model.save(prefix)
        if losses:
            plot(losses, prefix.with_suffix(".png"))
            print(f"loss from {losses[first]:.3f} to {losses[end - 1]:.3f}")
        print(f"test accuracy {accuracy(model, *test):.4f}; wrote {prefix}.*")


if __name__ == "__main__":
    main()
