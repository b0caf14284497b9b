"""Teaches one of PaddlePaddle's image classifiers the classes of Fashion-MNIST.

    pip install . matplotlib tqdm
    python examples/fine_tune.py ppocr_v2_cls

The model's last matrix product gives way to a new one, and then all of it is trained.
"""

import argparse
import json
import pathlib
import sys

import numpy as np
from fashion_mnist import DEBIANS_FOLDER, Bytes, plot, read_part
from numpy.typing import NDArray
from tqdm import trange

import paddlet as pl

BATCH = 64


def as_input(images: Bytes) -> NDArray[np.float32]:
    """Three channels from -1 to 1, with the sides doubled."""
    return (images / np.float32(127.5) - 1).repeat(3, 1).repeat(2, 2).repeat(2, 3)


def features_of(model: pl.Model, program: pl.Program) -> pl.Variable:
    """What the model's own last layer reads."""
    ops = json.loads(str(program))["ops"]
    products = [op["inputs"] for op in ops if op["type"] in ("mul", "matmul", "matmul_v2")]
    if not products or products[-1]["Y"] not in model.weights:
        sys.exit("the model does not end in a linear layer")
    return program.var(products[-1]["X"]).reshape(-1, len(model.weights[products[-1]["Y"]]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("model", help="a file, a prefix or a folder")
    add("--data", type=pathlib.Path, default=DEBIANS_FOLDER, help="default: %(default)s")
    add("--steps", type=int, default=1000, help="default: %(default)s")
    add("--out", type=pathlib.Path, default="fine_tuned", help="a prefix; default: %(default)s")
    arguments = parser.parse_args()
    if arguments.steps < 1:
        parser.error("--steps must be 1 or more")
    images, labels = read_part(arguments.data, "train")
    test_images, test_labels = read_part(arguments.data, "t10k")

    model = pl.load(arguments.model)
    with pl.program_guard(program := model.program):
        logits = pl.nn.linear(features_of(model, program), 10, name="new_head")
        inference = program.for_inference(pl.nn.softmax(logits))
        loss = pl.nn.cross_entropy(logits, pl.data("labels", [-1], "int64")).mean()
        pl.optimizer.AdamW(pl.data("rate", [])).minimize(loss, clip_norm=1)
    executor = pl.Executor()
    executor.scope.update(model.weights)
    executor.run(program.startup)

    random, losses = np.random.default_rng(0), {}
    for step in (bar := trange(arguments.steps)):
        rows = random.integers(len(images), size=BATCH)
        feed = {model.input_names[0]: as_input(images[rows]), "labels": np.int64(labels[rows])}
        rate = 2e-3 * (1 - step / arguments.steps)
        (losses[step],) = executor.run(program, feed | {"rate": rate}, loss)
        bar.set_postfix(loss=f"{losses[step]:.3f}", refresh=False)

    tuned = pl.Model(inference, executor.scope)
    tuned.save(arguments.out)
    plot(losses, pathlib.Path(f"{arguments.out}.png"))
    guesses = [
        tuned.run([as_input(part)])[0].argmax(1) for part in np.array_split(test_images, 100)
    ]
    accuracy = np.mean(np.concatenate(guesses) == test_labels)
    print(f"loss from {losses[0]:.3f} to {losses[arguments.steps - 1]:.3f}")
    print(f"test accuracy {accuracy:.4f}; wrote {arguments.out}.*")


if __name__ == "__main__":
    main()
