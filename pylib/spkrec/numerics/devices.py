"""Where kernels run: NumPy on the CPU, or PyTorch on a GPU. PyTorch is imported only when it is asked for."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, replace
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from spkrec.errors import SpkrecError, require
from spkrec.numerics.arrays import Array
from spkrec.numerics.threads import Item, Result, ordered_map
from spkrec.settings import Settings, setting

Holder = TypeVar("Holder")


@dataclass(frozen=True)
class DeviceSettings(Settings):
    device: str = setting("cpu", "where to compute; cuda needs PyTorch and a GPU", choices=("cpu", "cuda"))

    def open(self) -> "Device":
        return open_device(self.device)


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


class BlockSize(NamedTuple):
    """A CPU wants work that fits its cache, and a GPU enough to fill it."""

    cpu: int
    gpu: int


class Device(NamedTuple):
    """A kernel asks `device_of` its input, and computes with that device's `xp`."""

    xp: Any  # the array API's functions
    place: Any  # their `device` argument

    def put(self, array: Array) -> Array:
        """The array on this device; itself, if it is there already."""
        if self.xp is np:
            return to_host(array)
        # A copy, since PyTorch cannot share the read-only arrays that tables give.
        moved: Array = (
            self.xp.asarray(array, device=self.place, copy=True) if device_of(array) is CPU else array
        )
        return moved

    def holding(self, holder: Holder) -> Holder:
        """A dataclass with its own arrays on this device; itself, if they are there already."""
        values = {item.name: getattr(holder, item.name) for item in fields(holder)}  # type: ignore[arg-type]
        placed = {name: self.put(value) for name, value in values.items() if getattr(value, "ndim", 0)}
        moved = {name: array for name, array in placed.items() if array is not values[name]}
        return replace(holder, **moved) if moved else holder  # type: ignore[type-var]

    def empty(self, *shape: int) -> Array:
        """In float32, for products."""
        array: Array = self.xp.empty(shape, dtype=self.xp.float32, device=self.place)
        return array

    def zeros(self, *shape: int) -> Array:
        """In float64, for sums across blocks."""
        array: Array = self.xp.zeros(shape, dtype=self.xp.float64, device=self.place)
        return array

    def block(self, size: BlockSize) -> int:
        return size.cpu if self.xp is np else size.gpu

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """On the granted threads, or in turn where one block fills the device."""
        return ordered_map(function, items) if self.xp is np else map(function, items)

    def for_each(self, function: Callable[[Item], object], items: Iterable[Item]) -> None:
        for _ in self.map(function, items):
            pass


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
