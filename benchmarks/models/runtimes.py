"""How each library loads and runs a model, in float32. Nothing is imported until it is used."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from .rows import Array

Run = Callable[[Array], Array]

PADDLET, PADDLE, ORT, OPENVINO = "Paddlet", "Paddle Inference", "ONNX Runtime", "OpenVINO"
PACKAGES = {PADDLET: "paddlet", PADDLE: "paddlepaddle", ORT: "onnxruntime", OPENVINO: "openvino"}
PEERS = (PADDLE, ORT, OPENVINO)


def _paddlet(program: Path, threads: int, _shape: list[int] | None) -> Run:
    import paddlet as pl

    pl.set_num_threads(threads)
    model = pl.load(program)
    return lambda x: model.run([x])[0]


def _paddle(program: Path, threads: int, _shape: list[int] | None, *, onednn: bool) -> Run:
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
    given = predictor.get_input_handle(predictor.get_input_names()[0])

    def run(x: Array) -> Array:
        given.copy_from_cpu(x)
        predictor.run()
        return predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()

    return run


def _onnxruntime(program: Path, threads: int, _shape: list[int] | None) -> Run:
    import onnxruntime

    if not program.with_name("model.onnx").exists():
        raise ValueError("paddle2onnx cannot convert it")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(program.with_name("model.onnx"), options)
    name = session.get_inputs()[0].name
    return lambda x: session.run(None, {name: x})[0]


def _openvino(program: Path, threads: int, shape: list[int] | None) -> Run:
    import openvino

    # From its .pdmodel, the classifier gives wrong answers at our sizes.
    core, onnx = openvino.Core(), program.with_name("model.onnx")
    model = core.read_model(onnx if onnx.exists() else program)
    model.reshape(shape or [1, 3, -1, -1])  # It is quickest when it knows the sizes.
    settings = {
        "INFERENCE_NUM_THREADS": threads,
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_PRECISION_HINT": "f32",
    }
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    return lambda x: request.infer([x], share_inputs=True, share_outputs=True)[0]


# By runtime, and then by a note on its settings. The quickest form stands for the runtime.
FORMS: dict[str, dict[str, Callable[[Path, int, list[int] | None], Run]]] = {
    PADDLET: {"": _paddlet},
    PADDLE: {"oneDNN": partial(_paddle, onednn=True), "no oneDNN": partial(_paddle, onednn=False)},
    ORT: {"": _onnxruntime},
    OPENVINO: {"": _openvino},
}
