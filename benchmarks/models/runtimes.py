"""How each library loads and runs a model. Nothing is imported until it is used."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from .rows import Array, Feed

Run = Callable[[Feed], Array]  # Gives the first output.
Shapes = dict[str, list[int]]  # Of the inputs, with -1 for a size that changes.

PADDLET, PADDLE, ORT, OPENVINO = "Paddlet", "Paddle Inference", "ONNX Runtime", "OpenVINO"
PACKAGES = {PADDLET: "paddlet", PADDLE: "paddlepaddle", ORT: "onnxruntime", OPENVINO: "openvino"}
PEERS = (PADDLE, ORT, OPENVINO)


def _paddlet(program: Path, threads: int, _shapes: Shapes) -> Run:
    import paddlet as pl

    pl.set_num_threads(threads)
    model = pl.load(program)
    return lambda feed: model.run(feed)[0]


def _paddle(program: Path, threads: int, _shapes: Shapes, *, onednn: bool) -> Run:
    from paddle import inference

    config = inference.Config(str(program), str(program.with_suffix(".pdiparams")))
    config.disable_glog_info()
    config.set_cpu_math_library_num_threads(threads)
    if onednn:
        config.enable_mkldnn()
        config.set_mkldnn_cache_capacity(10)  # As PaddleOCR does, or each new size leaks.
    else:
        config.disable_mkldnn()
    predictor = inference.create_predictor(config)
    handles = {name: predictor.get_input_handle(name) for name in predictor.get_input_names()}

    def run(feed: Feed) -> Array:
        for name, handle in handles.items():
            handle.copy_from_cpu(feed[name])
        predictor.run()
        return predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()

    return run


def _onnxruntime(program: Path, threads: int, _shapes: Shapes) -> Run:
    import onnxruntime

    if not program.with_name("model.onnx").exists():
        raise ValueError("paddle2onnx cannot convert it")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(program.with_name("model.onnx"), options)
    return lambda feed: session.run(None, feed)[0]


def _openvino(program: Path, threads: int, shapes: Shapes) -> Run:
    import openvino

    # From its .pdmodel, the classifier gives wrong answers at our sizes.
    core, onnx = openvino.Core(), program.with_name("model.onnx")
    model = core.read_model(onnx if onnx.exists() else program)
    model.reshape(shapes)  # It is quickest when it knows the sizes.
    settings = {
        "INFERENCE_NUM_THREADS": threads,
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_PRECISION_HINT": "f32",
    }
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    return lambda feed: request.infer(feed, share_inputs=True, share_outputs=True)[0]


# By runtime, and then by a note on its settings. The quickest form stands for the runtime.
FORMS: dict[str, dict[str, Callable[[Path, int, Shapes], Run]]] = {
    PADDLET: {"": _paddlet},
    PADDLE: {"oneDNN": partial(_paddle, onednn=True), "no oneDNN": partial(_paddle, onednn=False)},
    ORT: {"": _onnxruntime},
    OPENVINO: {"": _openvino},
}
