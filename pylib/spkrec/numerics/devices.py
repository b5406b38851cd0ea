"""Where kernels run: NumPy on the CPU, or PyTorch on a GPU. PyTorch is imported only when it is asked for."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cache
from itertools import product
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from spkrec.errors import SpkrecError, require
from spkrec.limits import named
from spkrec.numerics.arrays import Array
from spkrec.numerics.threads import Item, Result, ordered_map
from spkrec.settings import Settings, setting

Holder = TypeVar("Holder")

_MOST_CLAIMS = 64
# The trial's result is off by about 4e-6 in float32, and by about 1e-3 with TF32's rounding.
_FLOAT32_GAP = 1e-4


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


def _why_no_gpu(torch: ModuleType) -> str:
    if torch.version.cuda is None and torch.version.hip is None:
        return "it is a build for the CPU only; install a CUDA build"
    try:
        torch.cuda.init()
    except (RuntimeError, AssertionError) as error:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        return _first_line(error) + ("" if visible is None else f" (CUDA_VISIBLE_DEVICES is '{visible}')")
    return "its driver lists none"


def _first_line(error: BaseException) -> str:
    """PyTorch follows the cause with advice for its own developers."""
    return str(error).strip().partition("\n")[0]


def describe_device_failure(error: BaseException) -> str | None:
    """One line for an error of PyTorch's that is the machine's fault, and None for any other error."""
    text = _first_line(error)
    if "DefaultCPUAllocator" in text:
        return "out of memory; grant the job more, or choose smaller sizes"
    if not re.search("CUDA|CUBLAS|CUSOLVER|cuDNN|cusolver", text):
        return None
    if re.search("out of memory|ALLOC_FAILED", text):
        return (
            f"the GPU is out of memory; use a free or a larger one, smaller sizes or {named('device', 'cpu')}"
        )
    if "no kernel image" in text:
        return "this build of PyTorch has no code for this GPU; install one that supports its architecture"
    return f"the GPU failed: {text}"


@cache
def _claim(gpus: tuple[str, ...]) -> tuple[int, object]:
    """The index of the GPU that the fewest of our processes use, and what holds the claim until exit.

    A claim is a name in Linux's abstract socket namespace: it needs no file, and ends with its process.
    """
    import socket

    claim = socket.socket(socket.AF_UNIX)
    for turn, index in product(range(_MOST_CLAIMS), range(len(gpus))):
        with suppress(OSError):
            claim.bind(f"\0spkrec-{gpus[index]}-{turn}")
            return index, claim
    return 0, claim


def torch_device(name: str) -> Any:
    """PyTorch's device of this name, once it is known to be there. Of several GPUs, the least used."""
    torch = import_torch()
    if name == "cpu":
        return torch.device(name)
    with warnings.catch_warnings(action="ignore"):  # the error gives the same cause
        if not torch.cuda.is_available():
            fault = f"PyTorch {torch.__version__} finds no CUDA device: {_why_no_gpu(torch)}"
            raise SpkrecError(f"{named('device', name)}: {fault}")
    if (count := torch.cuda.device_count()) < 2:
        return torch.device(name)
    gpus = tuple(str(torch.cuda.get_device_properties(index).uuid) for index in range(count))
    return torch.device(name, _claim(gpus)[0])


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
    """For likelihoods, whose large terms nearly cancel: TF32's ten bits would lose the difference."""
    if name == "cpu":
        return CPU
    # Some containers set this, and it outranks the setting below.
    os.environ.pop("TORCH_ALLOW_TF32_CUBLAS_OVERRIDE", None)
    place = torch_device(name)
    import_torch().set_float32_matmul_precision("highest")
    return _with_torch(place)


def try_gpus() -> Iterator[str]:
    """Multiply and factorise on each GPU, as training does, and describe those that get it right."""
    xp, torch = open_device("cuda").xp, import_torch()
    rows = np.random.default_rng(0).normal(size=(128, 512)).astype(np.float32)
    expected = np.linalg.cholesky(rows.astype(np.float64) @ rows.T)
    for index in range(torch.cuda.device_count()):
        try:
            there = Device(xp, torch.device("cuda", index)).put(rows)
            found = to_host(xp.linalg.cholesky(there @ there.T))
        except RuntimeError as error:
            raise SpkrecError(
                f"GPU {index}: {describe_device_failure(error) or _first_line(error)}"
            ) from None
        gap = np.abs(found - expected).max()
        require(gap < _FLOAT32_GAP, f"GPU {index}: its products are off by {gap:.1g}; is TF32 forced on?")
        properties = torch.cuda.get_device_properties(index)
        yield f"GPU {index}: {properties.name}, {properties.total_memory / 2**30:.0f} GiB"


def device_of(array: Array) -> Device:
    return CPU if isinstance(array, np.ndarray) else _with_torch(array.device)


def to_host(array: Any) -> Array:
    """An array or a tensor as a NumPy array. From a GPU, this waits for the work so far."""
    host: Array = array if isinstance(array, np.ndarray) else array.detach().cpu().numpy()
    return host
