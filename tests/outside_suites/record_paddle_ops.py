"""Runs PaddlePaddle 2.6's op tests, and records each check that they ask for in place of making it.

    build/venv-paddle2/bin/python tests/outside_suites/record_paddle_ops.py PADDLE/test RECORDS

The tests import PaddlePaddle 2.6, whose NumPy is too old for Paddlet. So replay_paddle_ops.py makes
the checks, in another environment.
"""

import importlib
import multiprocessing
import pathlib
import pickle
import sys
import unittest

import numpy as np
import paddle

CHECKS = ["check_output", "check_output_with_place", "check_grad", "check_grad_with_place"]
SECONDS_FOR_A_FILE = 120


def plain(value):
    """Without PaddlePaddle's own types."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return (tuple if isinstance(value, tuple) else list)(map(plain, value))
    if isinstance(value, paddle.Tensor):
        return value.numpy()
    if isinstance(value, paddle.base.core.Scalar):
        return value.value()
    if isinstance(value, paddle.base.core.VarDesc.VarType):
        return int(value)
    if isinstance(value, np.ndarray):
        return value.copy()
    return "cpu" if isinstance(value, paddle.CPUPlace) else value


def record(source, target):
    from op_test import OpTest

    np.random.seed(0)
    module = importlib.import_module(source.stem)
    with target.open("wb") as file:

        def recorder(check):
            def method(test, *args, **kwargs):
                parts = {x: getattr(test, x, {}) for x in ("op_type", "inputs", "attrs", "outputs")}
                file.write(
                    pickle.dumps((test.id(), plain(parts), check, plain(args), plain(kwargs)))
                )

            return method

        for check in CHECKS:
            setattr(OpTest, check, recorder(check))
        # It would hold the checks against each other, and none was made.
        OpTest.tearDownClass = classmethod(lambda cls: None)
        for kind in list(vars(module).values()):
            if (
                isinstance(kind, type)
                and issubclass(kind, OpTest)
                and kind.__module__ == source.stem
            ):
                paddle.enable_static()
                unittest.defaultTestLoader.loadTestsFromTestCase(kind).run(unittest.TestResult())


def main():
    tests, records = map(pathlib.Path, sys.argv[1:3])
    sys.path[:0] = [str(tests / folder) for folder in ("legacy_test", "sequence", "rnn", ".")]
    importlib.import_module("op_test")
    records.mkdir(exist_ok=True)
    for source in sorted(tests.glob("legacy_test/test_*_op.py")):
        target = records / f"{source.stem}.pickle"
        if "op_type" not in source.read_text() or target.exists():
            continue
        job = multiprocessing.get_context("fork").Process(target=record, args=(source, target))
        job.start()
        job.join(SECONDS_FOR_A_FILE)
        job.kill()


if __name__ == "__main__":
    main()
