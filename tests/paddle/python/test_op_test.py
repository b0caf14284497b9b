"""paddlet.testing.OpTest passes what is right, and fails what is wrong."""

import numpy as np
import pytest

from paddlet import testing

RNG = np.random.default_rng(0)


class TestScale(testing.OpTest):
    def setUp(self):
        self.op_type = "scale"
        self.inputs = {"X": RNG.random((3, 4), np.float32)}
        self.attrs = {"scale": -2.5, "bias": 1, "use_mkldnn": False}
        self.outputs = {"Out": self.inputs["X"] * -2.5 + 1}

    def test_output(self):
        self.check_output(check_pir=True)

    def test_grad(self):
        self.check_grad(["X"], "Out")
        self.check_grad_with_place(
            "cpu", ["X"], "Out", user_defined_grads=[np.full((3, 4), -2.5 / 12)]
        )

    def test_a_wrong_element(self):
        self.outputs["Out"][1, 2] += 1e-3
        with pytest.raises(AssertionError, match=r"(?s)on cpu with \w+.*1 of 12.*at \[1, 2\]"):
            self.check_output()
        self.check_output(atol=2e-3)

    def test_a_wrong_shape(self):
        self.outputs["Out"] = self.outputs["Out"][:1]
        with pytest.raises(AssertionError, match="shape"):
            self.check_output()

    def test_a_wrong_gradient(self):
        with pytest.raises(AssertionError, match="gradient by X"):
            self.check_grad(["X"], "Out", user_defined_grads=[np.ones((3, 4))])

    def test_mistakes_in_the_test(self):
        with pytest.raises(ValueError, match="no input 'x'"):
            self.check_grad(["x"], "Out")
        with pytest.raises(AssertionError, match="no output is left"):
            self.check_output(no_check_set=["Out"])
        with pytest.raises(TypeError, match="tolerance"):
            self.check_output(tolerance=1)
        self.attrs["scael"] = 2
        with pytest.raises(ValueError, match="scael"):
            self.check_output()


class TestAKink(testing.OpTest):
    def test_the_gradient_check_can_fail(self):
        self.op_type = "relu"
        self.inputs, self.outputs = {"X": np.zeros(2)}, {"Out": np.zeros(2)}
        with pytest.raises(AssertionError, match="first derivative by X"):
            self.check_grad(["X"], "Out")


class TestPaddlesConventions(testing.OpTest):
    def test_lists(self):
        a, b = RNG.random((2, 2, 3))
        self.op_type, self.attrs = "concat", {"axis": 1}
        self.inputs, self.outputs = {"X": [("a", a), ("b", b)]}, {"Out": np.hstack([a, b])}
        self.check_output()
        self.check_grad(["b"], "Out")

    def test_side_outputs(self):
        x = RNG.random((2, 3))
        self.op_type, self.attrs, self.inputs = "reshape2", {"shape": (0, -1, 1)}, {"X": x}
        self.outputs = {"Out": x[..., None], "XShape": RNG.random((2, 3))}
        self.check_output()

    def test_type_codes_and_bfloat16(self):
        self.op_type, self.attrs = "cast", {"in_dtype": 22, "out_dtype": 2}
        self.inputs, self.outputs = {"X": np.uint16([0x4040])}, {"Out": np.int32([3])}
        self.check_output()

    def test_a_result_whose_rank_depends_on_a_size(self):
        x = RNG.random((3, 3))
        self.op_type = "gather_nd"
        self.inputs, self.outputs = {"X": x, "Index": np.int32([1, 2])}, {"Out": x[1, 2]}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_dropping_everything(self):
        self.op_type = "dropout"
        self.attrs = {"dropout_prob": 1.0, "dropout_implementation": "upscale_in_train"}
        self.inputs, self.outputs = {"X": np.ones(3)}, {"Out": np.zeros(3)}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_sequences(self):
        x = RNG.random((5, 2))
        self.op_type, self.attrs = "sequence_pool", {"pooltype": "SUM"}
        self.inputs, self.outputs = {"X": (x, [[2, 3]])}, {"Out": np.add.reduceat(x, [0, 2])}
        self.check_output()
        self.check_grad(["X"], "Out")
