"""Running ONNX graphs. ONNX Runtime is imported here alone, and only once a graph is run."""

import os
from threading import Lock
from types import ModuleType
from typing import Any

from spkrec.errors import SpkrecError, require
from spkrec.numerics.arrays import Array

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_ONLY_FATAL_MESSAGES = 4


def import_onnxruntime() -> ModuleType:
    """Its builds report to their maker unless this variable is set before the import."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for a program that had imported it already
    module: ModuleType = onnxruntime
    return module


def _open(graph: bytes, device: str) -> Any:
    runtime = import_onnxruntime()
    advice = "replace the package onnxruntime with onnxruntime-gpu, on a machine with a GPU, or use the cpu"
    require(
        device == "cpu" or _CUDA in runtime.get_available_providers(),
        f"the device is {device}, but this ONNX Runtime has no CUDA provider; {advice}",
    )
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _ONLY_FATAL_MESSAGES
    # A memory plan is kept for each shape of input, and recordings come in every length.
    options.enable_mem_pattern = False
    providers = (
        [_CPU] if device == "cpu" else [(_CUDA, {"use_tf32": 0, "cudnn_conv_algo_search": "HEURISTIC"})]
    )
    try:
        session = runtime.InferenceSession(graph, options, providers, enable_fallback=False)
    except Exception as error:  # its errors have no base of their own
        raise SpkrecError(f"ONNX Runtime cannot load the network: {error}") from None
    require(
        device == "cpu" or _CUDA in session.get_providers(),
        f"the device is {device}, but ONNX Runtime could not start CUDA; check its drivers, or use the cpu",
    )
    return session


class Session:
    """A graph that is loaded on first use. A run takes one thread, and threads may run it side by side."""

    def __init__(self, graph: bytes, device: str = "cpu") -> None:
        self._graph, self._device = graph, device
        self._loaded: Any = None
        self._loading = Lock()

    def load(self) -> Any:
        with self._loading:
            self._loaded = self._loaded or _open(self._graph, self._device)
        return self._loaded

    @property
    def input_names(self) -> list[str]:
        return [item.name for item in self.load().get_inputs()]

    def run(self, inputs: dict[str, Array]) -> list[Array]:
        session = self.load()
        try:
            outputs: list[Array] = session.run(None, inputs)
        except Exception as error:
            raise SpkrecError(f"ONNX Runtime cannot run the network: {error}") from None
        return outputs
