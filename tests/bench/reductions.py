"""CPU time to train the extended supervector's PCA and the i-vector extractor, at egs/ntimit's defaults.

Usage: python tests/bench/reductions.py NTIMIT_WORK

Both start from the MFCC statistics of a finished run, and use one thread.
"""

import sys
from tempfile import TemporaryDirectory

from timing import timed


def cpu_seconds(command):
    return timed(command, OMP_NUM_THREADS=1, OPENBLAS_NUM_THREADS=1).cpu_seconds


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with TemporaryDirectory() as scratch:
        exp = f"{sys.argv[1]}/exp/mfcc"
        shared = ["--rank=400", f"{exp}/ubm.mdl", f"scp:{exp}/train/stats.scp", f"{scratch}/model"]
        pca = cpu_seconds(["spkrec", "train-supervector-pca", "--relevance=1", "--iterations=5", *shared])
        extractor = cpu_seconds(
            ["spkrec", "train-ivector-extractor", "--iterations=50", "--tolerance=0.01", *shared]
        )
    print(f"extractor {extractor:.1f} s, PCA {pca:.1f} s: {extractor / pca:.1f} times as long")
