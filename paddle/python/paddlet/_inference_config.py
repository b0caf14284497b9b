"""The settings of Paddle Inference's interface."""

import enum
import os
from collections.abc import Sequence
from typing import Any, ClassVar

from paddlet import _core

_Path = str | os.PathLike[str]
_Buffer = bytes | bytearray | memoryview | str


class PrecisionType(enum.IntEnum):
    """Only `Float32`, which keeps the model's own types, is not refused."""

    __module__ = "paddlet.inference"

    Float32 = 0
    Int8 = 1
    Half = 2
    Bfloat16 = 3


def _accept(self: object, *arguments: Any, **options: Any) -> None:
    """Has no effect, since it only tunes PaddlePaddle."""


def _unused(self: object) -> bool:
    """False, since Paddlet does not use it."""
    return False


class PassStrategy:
    """PaddlePaddle's passes. Paddlet runs its own, so the list is empty and stays so."""

    def all_passes(self) -> list[str]:
        return []

    def debug_string(self) -> str:
        return ""

    analysis_passes = all_passes
    append_analysis_pass = append_pass = delete_pass = insert_pass = _accept
    set_passes = turn_on_debug = _accept


class Config(_core.InferenceConfig):
    """Which model a predictor runs, and where. The arguments are `set_model`'s, or a config.

    A setting that only tunes PaddlePaddle is accepted. One that would change the results is
    honoured, or else raises an error when it is made.
    """

    __module__ = "paddlet.inference"

    Precision: ClassVar = PrecisionType
    Float32, Int8, Half, Bfloat16 = PrecisionType

    def __init__(self, model: "_Path | Config | None" = None, params: _Path | None = None) -> None:
        super().__init__()
        if isinstance(model, Config):
            self._assign(model)
        elif model is not None:
            self.set_model(model, params)

    def set_model(self, model: _Path, params: _Path | None = None) -> None:
        """Takes what `paddlet.load` opens, or the two files, or a folder and their prefix in it."""
        if params is None:
            self._set_model_dir(model)
        else:
            self.set_prog_file(model)
            self.set_params_file(params)

    def set_model_buffer(
        self, program: _Buffer, program_size: int, params: _Buffer, params_size: int
    ) -> None:
        """Copies the contents of the two files."""
        self._set_model_buffer(_start_of(program, program_size), _start_of(params, params_size))

    def enable_use_gpu(
        self,
        memory_pool_init_size_mb: int,
        device_id: int = 0,
        precision_mode: PrecisionType = PrecisionType.Float32,
    ) -> None:
        """`create_predictor` raises an error if that GPU is missing. The size has no effect."""
        self._enable_use_gpu(memory_pool_init_size_mb, device_id, precision_mode)

    # These are refused.

    enable_onednn_bfloat16 = _core.InferenceConfig.enable_mkldnn_bfloat16

    def enable_low_precision_io(self, x: bool = True) -> None:
        self._enable_low_precision_io(bool(x))

    def enable_custom_passes(
        self, passes: Sequence[str] = (), custom_pass_only: bool = False
    ) -> None:
        self._enable_custom_passes(passes, bool(custom_pass_only))

    def enable_custom_device(self, device_type: str, *arguments: Any, **options: Any) -> None:
        self._enable_device(device_type)

    def enable_xpu(self, *arguments: Any, **options: Any) -> None:
        self._enable_device("XPU")

    def enable_ipu(self, *arguments: Any, **options: Any) -> None:
        self._enable_device("IPU")

    def enable_opencl(self) -> None:
        self._enable_device("OpenCL")

    def enable_dlnne(self, *arguments: Any, **options: Any) -> None:
        self._enable_device("DLNNE")

    # Other engines are accepted at full precision, and Paddlet's is used.

    def enable_tensorrt_engine(
        self,
        workspace_size: int = 1 << 30,
        max_batch_size: int = 1,
        min_subgraph_size: int = 3,
        precision_mode: PrecisionType = PrecisionType.Float32,
        use_static: bool = False,
        use_calib_mode: bool = True,
        use_cuda_graph: bool = False,
    ) -> None:
        self._enable_engine(precision_mode)

    def enable_openvino_engine(
        self, inference_precision: PrecisionType = PrecisionType.Float32
    ) -> None:
        self._enable_engine(inference_precision)

    def enable_lite_engine(
        self, precision_mode: PrecisionType = PrecisionType.Float32, *arguments: Any, **options: Any
    ) -> None:
        self._enable_engine(precision_mode)

    # These have no effect, but can be read back.

    enable_onednn = _core.InferenceConfig.enable_mkldnn
    disable_onednn = _core.InferenceConfig.disable_mkldnn
    onednn_enabled = _core.InferenceConfig.mkldnn_enabled

    def switch_ir_optim(self, x: bool = True) -> None:
        self._switch_ir_optim(int(x))

    def enable_new_ir(self, x: bool = True) -> None:
        self._enable_new_ir(bool(x))

    def switch_specify_input_names(self, x: bool = True) -> None:
        self._switch_specify_input_names(bool(x))

    # These have no effect.

    def pass_builder(self) -> PassStrategy:
        return PassStrategy()

    delete_pass = enable_cinn = enable_memory_optim = enable_new_executor = _accept
    enable_profile = enable_save_optim_model = set_optim_cache_dir = _accept
    set_optimization_level = switch_ir_debug = switch_use_feed_fetch_ops = _accept
    use_optimized_model = exp_enable_use_cutlass = exp_sparse_conv_using_buffer = _accept
    exp_disable_mixed_precision_ops = exp_enable_mixed_precision_ops = set_bfloat16_op = _accept
    disable_mkldnn_fc_passes = enable_mkldnn_int8 = set_mkldnn_cache_capacity = _accept
    disable_onednn_fc_passes = enable_onednn_int8 = set_onednn_cache_capacity = _accept
    set_mkldnn_op = set_onednn_op = _accept
    disable_onnxruntime = enable_onnxruntime = enable_ort_optimization = _accept
    collect_shape_range_info = enable_tuned_tensorrt_dynamic_shape = _accept
    enable_tensorrt_dla = enable_tensorrt_explicit_quantization = _accept
    enable_tensorrt_inspector = enable_tensorrt_memory_optim = enable_tensorrt_varseqlen = _accept
    exp_disable_tensorrt_dynamic_shape_ops = exp_disable_tensorrt_ops = _accept
    exp_disable_tensorrt_subgraph = mark_trt_engine_outputs = _accept
    set_tensorrt_optimization_level = set_trt_dynamic_shape_info = _accept
    load_ipu_config = set_ipu_config = set_ipu_custom_info = _accept
    set_xpu_config = set_xpu_device_id = _accept

    # What Paddlet does not use.

    lite_engine_enabled = mkldnn_int8_enabled = onednn_int8_enabled = _unused
    onnxruntime_enabled = openvino_engine_enabled = shape_range_info_collected = _unused
    tensorrt_dla_enabled = tensorrt_dynamic_shape_enabled = tensorrt_engine_enabled = _unused
    tensorrt_explicit_quantization_enabled = tensorrt_inspector_enabled = _unused
    tensorrt_varseqlen_enabled = trt_allow_build_at_runtime = _unused
    tuned_tensorrt_dynamic_shape = use_feed_fetch_ops_enabled = use_opencl = use_xpu = _unused

    def fraction_of_gpu_memory_for_pool(self) -> float:
        return 0.0

    def shape_range_info_path(self) -> str:
        return ""

    def tensorrt_optimization_level(self) -> int:
        return 0

    def tensorrt_precision_mode(self) -> PrecisionType:
        return PrecisionType.Float32

    def xpu_device_id(self) -> int:
        return 0


def _start_of(buffer: _Buffer, size: int) -> bytes:
    contents = buffer.encode() if isinstance(buffer, str) else bytes(buffer)
    if not 0 <= size <= len(contents):
        raise ValueError(f"the size is {size}, but the buffer has {len(contents)} bytes")
    return contents[:size]
