"""paddlet.inference, and its standing in for PaddlePaddle."""

import concurrent.futures
import inspect
import json
import os
import re
import sys
import tarfile
import textwrap

import numpy as np
import pytest

import oracle
import paddlet as pl
from checks import ROOT, run, run_python
from paddlet import inference

MODELS = ROOT / "tests/paddle/models"
CLASSIFIER = MODELS / "paddle2/classifier"
IMAGES, SCORES = (np.load(CLASSIFIER / name) for name in ("x0.npy", "y.npy"))
AS_PADDLE = [sys.executable, "-m", "paddlet.as_paddle"]


def predictor_of(*model):
    return inference.create_predictor(inference.Config(*model))


def outputs_of(predictor):
    return [predictor.get_output_handle(name) for name in predictor.get_output_names()]


def infer(predictor, *arrays):
    outputs = outputs_of(predictor)
    for name, array in zip(predictor.get_input_names(), arrays, strict=True):
        predictor.get_input_handle(name).copy_from_cpu(array)
    predictor.run()
    return [output.copy_to_cpu() for output in outputs]


def assert_classifies(predictor, images=IMAGES):
    oracle.assert_outputs_match(infer(predictor, images), [SCORES])


def saved_identity(folder, dtype):
    with pl.program_guard(pl.Program()) as program:
        program.output("y", pl.data("x", [-1], dtype))
    pl.Model(program).save(folder / "identity.json")
    return predictor_of(folder)


@pytest.mark.parametrize("folder", ["paddle1/classifier", "paddle2/decoder", "paddle3/decoder"])
def test_handles_and_lists_give_paddles_answers(folder):
    predictor = predictor_of(MODELS / folder)
    for index in (0, 1):
        arrays = oracle.arrays_in(MODELS / folder / f"inputs_{index}.npz")
        inputs = [arrays[int(name[1:])] for name in predictor.get_input_names()]
        expected = oracle.arrays_in(MODELS / folder / f"outputs_{index}.npz")
        oracle.assert_outputs_match([y.numpy() for y in predictor.run(inputs)], expected)
        oracle.assert_outputs_match([y.copy_to_cpu() for y in outputs_of(predictor)], expected)
        oracle.assert_outputs_match(infer(predictor, *inputs), expected)


def test_a_model_from_memory():
    program, weights = (
        CLASSIFIER.joinpath(f"model.pd{end}").read_bytes() for end in ("model", "iparams")
    )
    config = inference.Config()
    config.set_model_buffer(program + b"rest", len(program), weights, len(weights))
    assert config.model_from_memory()
    assert_classifies(predictor_of(config))
    with pytest.raises(ValueError, match=f"the buffer has {len(weights)} bytes"):
        config.set_model_buffer(program, len(program), weights, len(weights) + 1)


@pytest.mark.parametrize("name", ["模型 v2", os.fsdecode(b"caf\xe9")], ids=["chinese", "latin-1"])
def test_a_folder_may_have_any_name(name, tmp_path):
    (tmp_path / name).symlink_to(CLASSIFIER)
    config = inference.Config(str(tmp_path / name))
    assert config.model_dir() == str(tmp_path / name)
    assert "model_dir" in config.summary()
    assert_classifies(inference.create_predictor(config))


@pytest.mark.parametrize(
    "model",
    [("m.tar", "model"), ("m.tar/b", "model"), ("m.tar", "b/model"), ("m.tar/b", "m.tar/weights")],
    ids=" ".join,
)
def test_an_archive_takes_a_prefix_or_the_weights_as_a_folder_does(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tarfile.open("m.tar", "w") as archive:
        for name in "model.pdmodel", "model.pdiparams":
            archive.add(CLASSIFIER / name, name)
            archive.add(CLASSIFIER / name, f"b/{name}")
            archive.add(MODELS / "paddle2/decoder" / name, name.replace("model.", "other."))
        archive.add(CLASSIFIER / "model.pdiparams", "weights")
    assert_classifies(predictor_of(*model))


def test_an_array_may_have_any_layout():
    predictor = predictor_of(CLASSIFIER)
    assert_classifies(predictor, np.asfortranarray(IMAGES))
    assert_classifies(predictor, IMAGES.astype(">f4"))
    assert_classifies(predictor, np.repeat(IMAGES, 2, axis=3)[..., ::2])


def test_copies_share_nothing_with_the_predictor():
    predictor, images = predictor_of(CLASSIFIER), IMAGES.copy()
    predictor.get_input_handle("x0").copy_from_cpu(images)
    images[:] = 0
    predictor.run()
    (y,) = outputs_of(predictor)
    y.copy_to_cpu()[:] = 0
    kept = y.copy_to_cpu()
    infer(predictor, images)
    oracle.assert_outputs_match([kept], [SCORES])


def test_shared_arrays_are_read_and_written_by_each_run():
    predictor, images, scores = predictor_of(CLASSIFIER), IMAGES * 0, SCORES * 0
    predictor.get_input_handle("x0").share_external_data(images)
    (y,) = outputs_of(predictor)
    y.share_external_data(scores)
    images[:] = IMAGES
    del images
    predictor.run()
    oracle.assert_outputs_match([scores], [SCORES])
    with pytest.raises(ValueError, match="read-only"):
        y.share_external_data(np.frombuffer(bytes(24), np.float32))


def test_sequences_keep_their_offsets():
    folder = MODELS / "paddle2/sequences"
    saved = {path.stem: np.load(path) for path in folder.glob("*.npy")}
    predictor = predictor_of(folder)
    words = predictor.get_input_handle("words")
    words.set_lod([[0, 1, 3], saved["offsets"]])
    oracle.assert_outputs_match(infer(predictor, saved["words"]), [saved["pooled"], saved["steps"]])
    assert words.lod() == [[0, 1, 3], [0, 2, 3, 7]]
    assert outputs_of(predictor)[1].lod() == [saved["step_offsets"].tolist()]
    with pytest.raises(ValueError, match="offsets that rise from 0 to the 4 rows"):
        infer(predictor, saved["words"][3:])
    words.set_lod([])
    oracle.assert_outputs_match(infer(predictor, saved["words"][3:])[:1], [saved["pooled"][2:]])


@pytest.mark.parametrize(
    "dtype", ["float32", "int64", "int32", "uint8", "int8", "float16", "bool", "float64"]
)
def test_each_type(dtype, tmp_path):
    predictor, x = saved_identity(tmp_path, dtype), np.arange(3).astype(dtype)
    np.testing.assert_array_equal(infer(predictor, x)[0], x, strict=True)
    found = outputs_of(predictor)[0].type()
    assert found == inference.DataType[dtype.upper()]
    assert inference.get_num_bytes_of_data_type(found) == x.itemsize


def test_int32_and_int64_stand_for_each_other_where_nothing_is_lost(tmp_path):
    (wide,) = infer(saved_identity(tmp_path, "int64"), np.int32([-5]))
    np.testing.assert_array_equal(wide, np.int64([-5]), strict=True)
    narrow = saved_identity(tmp_path, "int32")
    np.testing.assert_array_equal(infer(narrow, wide)[0], np.int32([-5]), strict=True)
    with pytest.raises(OverflowError, match='"x" holds 2147483648'):
        infer(narrow, np.int64([2**31]))
    with pytest.raises(TypeError, match=r"float32\[1\]; expected int32"):
        infer(narrow, np.float32([1]))


def test_misuse_is_named():
    predictor = predictor_of(CLASSIFIER)
    with pytest.raises(TypeError, match="got a list; expected a NumPy array"):
        predictor.get_input_handle("x0").copy_from_cpu(IMAGES.tolist())
    with pytest.raises(TypeError, match="expected a list of the inputs"):
        predictor.run(IMAGES)
    with pytest.raises(ValueError, match="got 2 inputs; expected one for each of: x0"):
        predictor.run([IMAGES, IMAGES])
    with pytest.raises(FileNotFoundError):
        predictor_of("missing.pdmodel", "missing.pdiparams")


def test_clones_keep_their_own_inputs_in_threads():
    pool = inference.PredictorPool(inference.Config(CLASSIFIER), 2)

    def work(index):
        for _ in range(200):
            outputs = infer(pool.retrieve(index), IMAGES[index : index + 1])
            oracle.assert_outputs_match(outputs, [SCORES[index : index + 1]])

    with concurrent.futures.ThreadPoolExecutor(2) as threads:
        list(threads.map(work, [0, 1]))


def test_each_predictor_has_its_own_number_of_threads():
    printed = run_python(
        f"""
        import os, numpy as np, paddlet as pl
        pl.set_num_threads(4)
        before = len(os.listdir("/proc/self/task"))
        for threads in (1, 3):
            config = pl.inference.Config({str(CLASSIFIER)!r})
            config.set_cpu_math_library_num_threads(threads)
            pl.inference.create_predictor(config).clone().run([np.ones((8, 3, 200, 200), "f4")])
            print(len(os.listdir("/proc/self/task")) - before, pl.get_num_threads())
        """
    )
    assert printed.splitlines() == ["0 4", "2 4"]


def test_memory_is_flat_over_inputs_of_varied_size():
    printed = run_python(
        f"""
        import resource, numpy as np, paddlet as pl
        predictor = pl.inference.create_predictor(pl.inference.Config({str(CLASSIFIER)!r}))
        pixels = np.ones((4, 3, 64, 64), "f4")
        for shapes in np.random.default_rng(0).integers([1, 8, 8], [5, 65, 65], (2, 3000, 3)):
            for batch, height, width in shapes:
                predictor.get_input_handle("x0").copy_from_cpu(pixels[:batch, :, :height, :width])
                predictor.run()
            print(int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize())
        """
    )
    first, second = map(int, printed.split())
    assert second - first < 1e6


@pytest.mark.parametrize(
    ("setting", "arguments", "error", "message"),
    [
        ("enable_use_gpu", (100, 0, inference.PrecisionType.Half), ValueError, "to float16"),
        ("enable_tensorrt_engine", (1, 1, 3, inference.Config.Int8), ValueError, "to int8"),
        ("enable_openvino_engine", (inference.Config.Precision.Bfloat16,), ValueError, "bfloat16"),
        ("exp_specify_tensorrt_subgraph_precision", (["x"], [], []), ValueError, "to float16"),
        ("enable_onednn_bfloat16", (), ValueError, "to bfloat16"),
        ("enable_quantizer", (), ValueError, "to int8"),
        ("enable_low_precision_io", (), ValueError, "to float16"),
        ("enable_custom_passes", (["mine"],), ValueError, 'the pass "mine"'),
        ("enable_custom_device", ("npu", 0), RuntimeError, 'the device "npu"'),
        ("enable_xpu", (), RuntimeError, 'the device "XPU"'),
    ],
)
def test_what_would_change_results_is_refused(setting, arguments, error, message):
    with pytest.raises(error, match=message):
        getattr(inference.Config(), setting)(*arguments)


def test_what_tunes_paddle_changes_nothing():
    config = inference.Config(CLASSIFIER)
    config.enable_onednn()
    config.switch_ir_optim(0)
    config.enable_new_ir(x=True)
    config.enable_tensorrt_engine(workspace_size=1 << 20, use_static=True)
    config.set_mkldnn_cache_capacity(capacity=10)
    config.pass_builder().delete_pass("fc_fuse_pass")
    assert (config.mkldnn_enabled(), config.ir_optim(), config.new_ir_enabled()) == (1, 0, 1)
    (plain,), (tuned,) = (infer(predictor_of(each), IMAGES) for each in (CLASSIFIER, config))
    np.testing.assert_array_equal(tuned, plain)


@pytest.mark.parametrize("name", ["Config", "Predictor", "PredictorPool", "Tensor"])
def test_every_method_is_written_in_python_with_a_docstring(name):
    """The reference is generated from the Python source."""
    members = inspect.getmembers(getattr(inference, name), callable)
    public = {key: x for key, x in members if key[0] != "_" and not isinstance(x, type)}
    assert public
    assert [key for key, x in public.items() if not (inspect.isfunction(x) and x.__doc__)] == []


def test_a_missing_gpu_is_an_error_and_not_the_cpu():
    config = inference.Config(CLASSIFIER)
    config.enable_use_gpu(100, len(pl.devices()) - 1)
    with pytest.raises(RuntimeError, match="cuda:"):
        inference.create_predictor(config)
    config.disable_gpu()
    assert_classifies(inference.create_predictor(config))


# It describes the interface, and what handles do, on whichever runtime it is given.
PROBE = """
import json, sys
import numpy as np
from paddle import inference

folder = sys.argv[1]
config = inference.Config(f"{folder}/model.pdmodel", f"{folder}/model.pdiparams")
config.disable_glog_info()
predictor = inference.create_predictor(config)
x = predictor.get_input_handle("x0")
y = predictor.get_output_handle(predictor.get_output_names()[0])
seen = [predictor.get_input_names(), predictor.get_output_names(), config.prog_file()]
seen += [x.shape(), y.shape(), y.type().name, x.lod()]
x.reshape([1, 3, 9, 9])
seen.append(x.shape())
x.copy_from_cpu(np.load(f"{folder}/x0.npy"))
seen += [x.shape(), predictor.run(), y.shape(), y.lod(), predictor.clone().get_input_names()]
for kind in (inference.DataType, inference.PrecisionType):
    seen.append({name: int(member) for name, member in kind.__members__.items()})
classes = ["Config", "Predictor", "PredictorPool", "Tensor"]
names = [f"{c}.{n}" for c in classes for n in dir(getattr(inference, c)) if n[0] != "_"]
print(json.dumps({"seen": seen, "names": names}))
"""


@pytest.mark.parametrize("release", ["paddle2", "paddle3"])
def test_the_interface_is_paddles_but_for_what_the_manual_leaves_out(release, tmp_path):
    (tmp_path / "probe.py").write_text(PROBE)
    theirs, ours = (
        json.loads(run(*python, tmp_path / "probe.py", CLASSIFIER).splitlines()[-1])
        for python in ([oracle.python_of(release)], AS_PADDLE)
    )
    if release == "paddle3":  # PaddlePaddle 2 has fewer types.
        assert ours["seen"] == theirs["seen"]
    left_out = (ROOT / "docs/paddle-inference.md").read_text().partition("## What is left out")[2]
    missing = {name.split(".")[1] for name in set(theirs["names"]) - set(ours["names"])}
    assert [name for name in missing if f"`{name}`" not in left_out] == []


def test_paddlet_does_not_stand_in_unasked():
    source = """
        import importlib.util, sys, paddlet.inference, paddlet.as_paddle
        print("paddle" in sys.modules, "_stand_in" in importlib.util.find_spec("paddle").origin)
    """
    assert run_python(source).split() == ["False", "False"]


def test_after_the_call_paddle_is_paddlet():
    run_python(
        f"""
        import importlib.util, numpy as np, paddlet
        paddlet.install_as_paddle()
        paddlet.install_as_paddle()
        import paddle.device.cuda
        from paddle.inference import Config, create_predictor

        assert importlib.util.find_spec("paddle") and importlib.util.find_spec("paddle.inference")
        assert importlib.util.find_spec("paddle.nn") is None
        assert importlib.util.find_spec("paddle.device.xpu") is None
        assert paddle.device.cuda.device_count() == len(paddlet.devices()) - 1
        paddle.set_device("cpu")
        assert paddle.device.get_device() == "cpu"
        x = paddle.to_tensor(np.load("{CLASSIFIER}/x0.npy").tolist())
        (y,) = create_predictor(Config("{CLASSIFIER}")).run([x])
        np.testing.assert_allclose(y.numpy(), np.load("{CLASSIFIER}/y.npy"), atol=1e-5)
        assert not hasattr(paddle, "nn")
        """
    )


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("import paddle.nn.functional", "paddle.nn"),
        ("from paddle import vision", "paddle.vision"),
        ("import importlib; importlib.import_module('paddle.io')", "paddle.io"),
        ("import paddle; paddle.ones", "paddle.ones"),
        ("from paddle.inference import XpuConfig", "paddle.inference.XpuConfig"),
        ("import paddle; paddle.device.cuda.Stream", "paddle.device.cuda.Stream"),
    ],
)
def test_any_other_part_says_what_is_covered(statement, name):
    printed = run_python(f"import paddlet; paddlet.install_as_paddle(); {statement}", status=1)
    assert f"{name} is not covered" in printed
    assert "paddle.inference's Config" in printed


def test_it_is_too_late_once_another_paddle_is_imported(tmp_path):
    (tmp_path / "paddle.py").touch()
    source = "import paddle, paddlet; paddlet.install_as_paddle()"
    assert "has been imported already" in run_python(source, cwd=tmp_path, status=1)


@pytest.mark.parametrize("way", [["app/main.py"], ["-m", "main"]], ids=["script", "module"])
def test_a_program_and_its_children_run_as_under_python(way, tmp_path):
    source = """
        import multiprocessing, subprocess, sys
        import neighbour, paddle

        def is_paddlet():
            return "Paddlet" in paddle.inference.get_version()

        if __name__ == "__main__":
            assert sys.path[0].endswith("app")
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(sys.argv[1:], is_paddlet(), pool.apply(is_paddlet), flush=True)
            subprocess.run([sys.executable, "-c", "import paddle; print(paddle.Tensor.__module__)"])
            sys.exit(7)
    """
    (tmp_path / "app").mkdir()
    (tmp_path / "app/main.py").write_text(textwrap.dedent(source))
    (tmp_path / "app/neighbour.py").touch()
    folder = tmp_path / "app" if "-m" in way else tmp_path
    printed = run(*AS_PADDLE, *way, "--help", "a b", cwd=folder, status=7)
    assert printed.splitlines() == ["['--help', 'a b'] True True", "paddlet"]


def test_the_manuals_examples(tmp_path):
    fixtures = ROOT / "tests/fixtures/0.1"
    pl.load(fixtures / "model.json").save(tmp_path / "ppocr_v2_cls")
    (tmp_path / "input.npy").symlink_to(fixtures / "x.npy")
    page = (ROOT / "docs/paddle-inference.md").read_text()
    source = "".join(re.findall(r"```python\n(.*?)```", page, flags=re.DOTALL))
    run_python(f"{source}np.save('scores', scores)", cwd=tmp_path)
    expected = np.load(fixtures / "logits.npy")
    np.testing.assert_allclose(np.load(tmp_path / "scores.npy"), expected, atol=1e-4)


def test_the_command_says_what_is_wrong():
    assert "Usage: python -m paddlet.as_paddle SCRIPT" in run(*AS_PADDLE, status=2)
    assert "there is no file 'missing.py'" in run(*AS_PADDLE, "missing.py", status=2)
