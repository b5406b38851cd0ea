"""A stand-in for a CUDA device: PyTorch's CPU, with a GPU's refusal to mix its tensors with the host's."""

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map

_WAITS = {"cpu", "item", "tolist", "__bool__", "__float__", "__int__", "__index__"}


class OnGpu(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl


def _is_cuda(value):
    return isinstance(value, torch.device) and value.type == "cuda"


def _is_host_array(value):
    return type(value) is np.ndarray or (type(value) is torch.Tensor and value.ndim > 0)


class PretendGpu(TorchFunctionMode):
    """It counts the calls made on the device, and those that would make the host wait for it."""

    calls = waits = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, function.__name__
        values = tree_leaves((args, kwargs))
        arrives, is_there = any(map(_is_cuda, values)), any(type(value) is OnGpu for value in values)
        if not (arrives or is_there):
            return function(*args, **kwargs)
        if function == torch.Tensor.device.__get__:
            return torch.device("cuda")
        assert name not in ("numpy", "__array__"), "a tensor on the GPU was taken for a NumPy array"
        assert not (is_there and any(map(_is_host_array, values))), f"{name} mixes the host and the GPU"
        self.calls, self.waits = self.calls + 1, self.waits + (name in _WAITS)
        if name == "cpu":
            return args[0].as_subclass(torch.Tensor).clone()
        args, kwargs = tree_map(lambda value: "cpu" if _is_cuda(value) else value, (args, kwargs))
        result = function(*args, **kwargs)
        return tree_map(
            lambda value: value.as_subclass(OnGpu) if type(value) is torch.Tensor else value, result
        )
