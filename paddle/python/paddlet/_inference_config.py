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
        """Names the model: its two files, or anything that `paddlet.load` opens.

        After a folder or an archive, `params` may be the prefix of the two files in it.
        """
        if params is None:
            self._set_model_dir(model)
        else:
            self.set_prog_file(model)
            self.set_params_file(params)

    def set_prog_file(self, path: _Path) -> None:
        """Names the file of the program."""
        super().set_prog_file(path)

    def set_params_file(self, path: _Path) -> None:
        """Names the file of the weights."""
        super().set_params_file(path)

    def set_model_buffer(
        self, program: _Buffer, program_size: int, params: _Buffer, params_size: int
    ) -> None:
        """Copies the contents of the two files."""
        self._set_model_buffer(_start_of(program, program_size), _start_of(params, params_size))

    def model_dir(self) -> str:
        """The path that `set_model` was given alone, or an empty string."""
        return super().model_dir()

    def prog_file(self) -> str:
        """The file that was named for the program, or an empty string."""
        return super().prog_file()

    def params_file(self) -> str:
        """The file that was named for the weights, or an empty string."""
        return super().params_file()

    def model_from_memory(self) -> bool:
        """Whether the model is the one given to `set_model_buffer`."""
        return super().model_from_memory()

    def enable_use_gpu(
        self,
        memory_pool_init_size_mb: int,
        device_id: int = 0,
        precision_mode: PrecisionType = PrecisionType.Float32,
    ) -> None:
        """`create_predictor` raises an error if that GPU is missing. The size has no effect."""
        self._enable_use_gpu(memory_pool_init_size_mb, device_id, precision_mode)

    def disable_gpu(self) -> None:
        """Chooses the CPU, which is the default."""
        super().disable_gpu()

    def use_gpu(self) -> bool:
        """Whether a GPU is chosen."""
        return super().use_gpu()

    def gpu_device_id(self) -> int:
        """The index that `enable_use_gpu` was given, or 0."""
        return super().gpu_device_id()

    def memory_pool_init_size_mb(self) -> int:
        """The size that `enable_use_gpu` was given, or 100."""
        return super().memory_pool_init_size_mb()

    def set_cpu_math_library_num_threads(self, count: int) -> None:
        """Gives the predictor, and each of its clones, that many threads of its own."""
        super().set_cpu_math_library_num_threads(count)

    def cpu_math_library_num_threads(self) -> int:
        """The count that was set, or else the process's."""
        return super().cpu_math_library_num_threads()

    def summary(self) -> str:
        """The settings that have an effect, a line for each."""
        return super().summary()

    # These are refused.

    def enable_mkldnn_bfloat16(self) -> None:
        """Raises ValueError, since a model runs in the types that it was saved with."""
        super().enable_mkldnn_bfloat16()

    enable_onednn_bfloat16 = enable_mkldnn_bfloat16

    def enable_quantizer(self) -> None:
        """Raises ValueError. A model that was saved quantised needs no setting."""
        super().enable_quantizer()

    def enable_low_precision_io(self, x: bool = True) -> None:
        """Raises ValueError unless `x` is false."""
        self._enable_low_precision_io(bool(x))

    def enable_custom_passes(
        self, passes: Sequence[str] = (), custom_pass_only: bool = False
    ) -> None:
        """Raises ValueError if a pass is named, since Paddlet runs only its own."""
        self._enable_custom_passes(passes, bool(custom_pass_only))

    def enable_custom_device(self, device_type: str, *arguments: Any, **options: Any) -> None:
        """Raises RuntimeError, since Paddlet runs only on the CPU and on NVIDIA GPUs."""
        self._enable_device(device_type)

    def enable_xpu(self, *arguments: Any, **options: Any) -> None:
        """Raises RuntimeError, since Paddlet runs only on the CPU and on NVIDIA GPUs."""
        self._enable_device("XPU")

    def enable_ipu(self, *arguments: Any, **options: Any) -> None:
        """Raises RuntimeError, since Paddlet runs only on the CPU and on NVIDIA GPUs."""
        self._enable_device("IPU")

    def enable_opencl(self) -> None:
        """Raises RuntimeError, since Paddlet runs only on the CPU and on NVIDIA GPUs."""
        self._enable_device("OpenCL")

    def enable_dlnne(self, *arguments: Any, **options: Any) -> None:
        """Raises RuntimeError, since Paddlet runs only on the CPU and on NVIDIA GPUs."""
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
        """Raises ValueError for any precision but `Float32`. Paddlet's own engine runs."""
        self._enable_engine(precision_mode)

    def enable_openvino_engine(
        self, inference_precision: PrecisionType = PrecisionType.Float32
    ) -> None:
        """Raises ValueError for any precision but `Float32`. Paddlet's own engine runs."""
        self._enable_engine(inference_precision)

    def enable_lite_engine(
        self, precision_mode: PrecisionType = PrecisionType.Float32, *arguments: Any, **options: Any
    ) -> None:
        """Raises ValueError for any precision but `Float32`. Paddlet's own engine runs."""
        self._enable_engine(precision_mode)

    def exp_specify_tensorrt_subgraph_precision(
        self, in_fp16: Sequence[str], in_int8: Sequence[str], in_bf16: Sequence[str]
    ) -> None:
        """Raises ValueError unless the three lists are empty."""
        super().exp_specify_tensorrt_subgraph_precision(in_fp16, in_int8, in_bf16)

    # These have no effect, but can be read back.

    def enable_mkldnn(self) -> None:
        """Has no effect but on `mkldnn_enabled`."""
        super().enable_mkldnn()

    def disable_mkldnn(self) -> None:
        """Has no effect but on `mkldnn_enabled`."""
        super().disable_mkldnn()

    def mkldnn_enabled(self) -> bool:
        """Whether oneDNN is asked for. Paddlet's own kernels run either way."""
        return super().mkldnn_enabled()

    enable_onednn = enable_mkldnn
    disable_onednn = disable_mkldnn
    onednn_enabled = mkldnn_enabled

    def switch_ir_optim(self, x: bool = True) -> None:
        """Has no effect but on `ir_optim`. Paddlet's own passes run either way."""
        self._switch_ir_optim(int(x))

    def ir_optim(self) -> bool:
        """What `switch_ir_optim` was given, or True."""
        return super().ir_optim()

    def enable_new_ir(self, x: bool = True) -> None:
        """Has no effect but on `new_ir_enabled`. A model's format is found from its files."""
        self._enable_new_ir(bool(x))

    def new_ir_enabled(self) -> bool:
        """What `enable_new_ir` was given, or False."""
        return super().new_ir_enabled()

    def switch_specify_input_names(self, x: bool = True) -> None:
        """Has no effect but on `specify_input_name`."""
        self._switch_specify_input_names(bool(x))

    def specify_input_name(self) -> bool:
        """What `switch_specify_input_names` was given, or False."""
        return super().specify_input_name()

    def disable_glog_info(self) -> None:
        """Has no effect but on `glog_info_disabled`."""
        super().disable_glog_info()

    def glog_info_disabled(self) -> bool:
        """Whether `disable_glog_info` was called."""
        return super().glog_info_disabled()

    # These have no effect.

    def pass_builder(self) -> PassStrategy:
        """PaddlePaddle's passes, as a list that is empty and ignores changes."""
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
        """0, since memory is taken as it is needed."""
        return 0.0

    def shape_range_info_path(self) -> str:
        """An empty string, since no shapes are collected."""
        return ""

    def tensorrt_optimization_level(self) -> int:
        """0, since Paddlet does not use TensorRT."""
        return 0

    def tensorrt_precision_mode(self) -> PrecisionType:
        """`Float32`, since any other is refused."""
        return PrecisionType.Float32

    def xpu_device_id(self) -> int:
        """0, since Paddlet does not use an XPU."""
        return 0


def _start_of(buffer: _Buffer, size: int) -> bytes:
    contents = buffer.encode() if isinstance(buffer, str) else bytes(buffer)
    if not 0 <= size <= len(contents):
        raise ValueError(f"the size is {size}, but the buffer has {len(contents)} bytes")
    return contents[:size]
