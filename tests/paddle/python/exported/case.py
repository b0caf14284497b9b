"""A model to export, and the inputs to try it on."""

import dataclasses

import numpy as np


@dataclasses.dataclass
class Input:
    """Each size is a number, or a tuple with one for each run, which is declared unknown."""

    shape: tuple
    dtype: str = "float32"
    values: tuple = ()  # For integers: the bounds of a range. For a list: the values of each run.

    def declared(self):
        return [-1 if isinstance(size, tuple) else size for size in self.shape]

    def sample(self, random, run):
        shape = [size[run] if isinstance(size, tuple) else size for size in self.shape]
        if isinstance(self.values, list):
            return np.array(self.values[run], self.dtype).reshape(shape)
        if self.values:
            return random.integers(*self.values, shape).astype(self.dtype)
        return random.standard_normal(shape).astype(self.dtype)


RUNS = 2
BATCH = (2, 1)


def floats(*shape):
    return Input(shape)


def numbers(*runs, dtype="int32"):
    return Input(np.shape(runs[0]), dtype, list(runs))


@dataclasses.dataclass
class Case:
    make: object  # Returns a layer, or a function of the inputs.
    inputs: tuple


def cases_in(table):
    """Makes a decorator that adds a case to `table`, under the function's name."""

    def with_inputs(*inputs):
        def add(make):
            table[make.__name__] = Case(make, inputs)
            return make

        return add

    return with_inputs
