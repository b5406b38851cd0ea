"""One extractor iteration on a device against the CPU: 2,048 components, 72 dimensions and rank 400.

Usage: python tests/bench/device.py cpu|cuda [UTTERANCES [COMPONENTS [RANK]]]
The CPU gets OMP_NUM_THREADS threads. Times include all copies to and from the device.
"""

import sys

import numpy as np
from timing import best_of, print_ratio

from spkrec.embedders.ivector import Extractor
from spkrec.embedders.ivector_em import ExtractorTrainer
from spkrec.errors import SpkrecError
from spkrec.numerics.devices import CPU, DeviceSettings
from spkrec.numerics.threads import thread_count

DIMENSIONS = 72
FRAMES = 800
BLOCK_UTTERANCES = {"cpu": 256, "cuda": 1024}  # what `blocks` gives at the full size


def sample_rows(loadings, utterances, random):
    components, _, rank = loadings.shape
    counts = (FRAMES * random.dirichlet(np.full(components, 0.3), utterances)).astype(np.float32)[..., None]
    offsets = random.standard_normal((utterances, rank), np.float32) @ loadings.reshape(-1, rank).T
    first = counts * offsets.reshape(utterances, components, -1)
    first += np.sqrt(counts) * random.standard_normal(first.shape, np.float32)
    return np.hstack([counts[..., 0], first.reshape(utterances, -1)])


def iterate(device, loadings, rows, block):
    """The least seconds of two iterations from the same start, since the first warms up, and the result."""
    trainer, blocks, results = ExtractorTrainer(device), np.split(rows, range(block, len(rows), block)), []

    def once():
        model = Extractor(loadings, 0)
        results[:] = [trainer.update(model, trainer.accumulate(model, blocks)).loadings]

    return best_of(2, once), results[0]


def main(name, utterances=1024, components=2048, rank=400):
    device, random = DeviceSettings(name).open(), np.random.default_rng(0)
    loadings = 0.02 * random.standard_normal((components, DIMENSIONS, rank), np.float32)
    rows = sample_rows(loadings, utterances, random)
    peer, expected = iterate(CPU, loadings, rows, BLOCK_UTTERANCES["cpu"])
    own, found = iterate(device, loadings, rows, BLOCK_UTTERANCES[name])
    print_ratio(f"{name} against {thread_count()} CPU threads", peer, own)
    error = np.linalg.norm(found - expected) / np.linalg.norm(expected)
    print(f"the loadings differ by {error:.1e} of their norm")


if __name__ == "__main__":
    try:
        main(sys.argv[1], *map(int, sys.argv[2:])) if 2 <= len(sys.argv) <= 5 else sys.exit(__doc__)
    except SpkrecError as error:
        sys.exit(str(error))
