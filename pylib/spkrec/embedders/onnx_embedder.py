"""Any network in ONNX that turns frames (batch, frames, dimensions) into embeddings (batch, size)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spkrec.errors import error_context, require
from spkrec.numerics.arrays import Array, Entry
from spkrec.numerics.onnx_session import Session
from spkrec.numerics.threads import ordered_map


@dataclass(frozen=True)
class OnnxEmbedder:
    """Fewer than `least_frames` are repeated. More than `most_frames` are embedded in equal pieces."""

    graph: bytes
    least_frames: int = 10
    most_frames: int = 2000

    def __post_init__(self) -> None:
        require(0 < 2 * self.least_frames <= self.most_frames, "its limits on frames do not fit together")

    @cached_property
    def _sessions(self) -> dict[str, Session]:
        return {device: Session(self.graph, device) for device in ("cpu", "cuda")}

    def load(self, device: str = "cpu") -> None:
        """Ahead of use, so that a missing device or a bad graph is not blamed on a recording."""
        self._sessions[device].load()

    def embed_batch(self, frames: Array, device: str = "cpu") -> Array:
        """(batch, size), from pieces of one length, on the calling thread."""
        session = self._sessions[device]
        size = session.load().get_inputs()[0].shape[-1]  # a name, if the graph takes any
        fits = size == frames.shape[2] or not isinstance(size, int)
        require(fits, f"its shape is {frames.shape[1:]}, not frames of {size} dimensions")
        if frames.shape[1] < self.least_frames:
            frames = frames[:, np.arange(self.least_frames) % frames.shape[1]]
        vectors = session.run({session.input_names[0]: np.ascontiguousarray(frames, np.float32)})[0]
        require(vectors.ndim == 2, f"the network gives the shape {vectors.shape}, not (batch, size)")
        require(np.isfinite(vectors).all(), "the network gives values that are not finite")
        return vectors

    def embed(self, frames: Array, device: str = "cpu") -> Array:
        """One vector for (frames, dimensions) of any length: the mean of its pieces' vectors."""
        require(frames.ndim == 2 and frames.size, f"expected frames, but its shape is {frames.shape}")
        pieces = np.array_split(frames, -(-len(frames) // self.most_frames))
        vectors = ordered_map(lambda piece: self.embed_batch(piece[None], device)[0], pieces)
        vector: Array = np.mean(list(vectors), axis=0)
        return vector

    def extract(self, entries: Iterable[Entry], device: str = "cpu") -> Iterator[Entry]:
        """On the granted threads."""

        def embed_entry(entry: Entry) -> Entry:
            with error_context(f"key {entry[0]}"):
                return entry[0], self.embed(entry[1], device)

        self.load(device)
        return ordered_map(embed_entry, entries)
