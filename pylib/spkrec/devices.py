"""Where kernels run: NumPy on the CPU, or PyTorch on a GPU. PyTorch is imported only when it is asked for."""

from dataclasses import dataclass
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from spkrec.arrays import Array
from spkrec.errors import SpkrecError, require
from spkrec.settings import Settings, setting


@dataclass(frozen=True)
class DeviceSettings(Settings):
    device: str = setting("cpu", "where to compute; cuda needs PyTorch and a GPU", choices=("cpu", "cuda"))


def import_torch() -> ModuleType:
    try:
        import torch
    except ImportError as error:
        raise SpkrecError(
            f"this needs PyTorch ({error}); install the `neural` extra: in spkrec's checkout, "
            "run `utils/setup_venv.sh neural`, or `pip install '.[neural]'` in an environment of your own"
        ) from None
    return torch


def torch_device(name: str) -> Any:
    """PyTorch's device of this name, once it is known to be there."""
    torch = import_torch()
    require(
        name == "cpu" or torch.cuda.is_available(),
        f"--device={name}: PyTorch {torch.__version__} finds no CUDA device here; use --device=cpu, "
        "or a machine with a GPU and a CUDA build of PyTorch",
    )
    return torch.device(name)


class Device(NamedTuple):
    xp: Any  # the array API's functions
    place: Any  # their `device` argument

    def put(self, array: Array) -> Array:
        """A host array on this device. On the CPU it is the same array."""
        moved: Array = array if self.xp is np else self.xp.asarray(array, device=self.place, copy=True)
        return moved


CPU = Device(np, "cpu")


def _with_torch(place: Any) -> Device:
    import array_api_compat.torch

    return Device(array_api_compat.torch, place)


def open_device(name: str) -> Device:
    return CPU if name == "cpu" else _with_torch(torch_device(name))


def device_of(array: Array) -> Device:
    return CPU if isinstance(array, np.ndarray) else _with_torch(array.device)


def to_host(array: Any) -> Array:
    """An array or a tensor as a NumPy array. From a GPU, this waits for the work so far."""
    host: Array = array if isinstance(array, np.ndarray) else array.detach().cpu().numpy()
    return host
