"""LDRL's solver against the dense equations, its cost with more utterances, and its memory at 5,000 speakers.

Usage: python tests/bench/ldrl.py [paper] [utterances] [memory]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import ROOT, print_ratio, timed

sys.path.insert(0, str(ROOT / "tests"))

import ldrl_equations
from helpers import write
from speaker_clouds import clouds
from spkrec.backends.ldrl.solver import NORM_TOLERANCE, alternate, compressed, starting_maps

SPEAKERS, RANK, LATENT, CEPSTRA = 630, 200, 1800, 20
WEIGHTS = (0.8, 0.6)
ROUNDS = 4


def corpus(speakers, each):
    """Vectors and a table at the lengths to which train-ldrl scales them."""
    data = clouds([each] * speakers, RANK, noise=1.0)
    table = np.random.default_rng(1).normal(size=(speakers, CEPSTRA)) / CEPSTRA**0.5
    return data.with_vectors(data.vectors * 0.5 / (2 * RANK) ** 0.5), table


def per_round(rounds):
    """Mean seconds and the last objective. The first round, whose duals start cold, is left out."""
    next(rounds)
    began = time.perf_counter()
    objectives = [next(rounds)[1] for _ in range(ROUNDS)]
    return (time.perf_counter() - began) / ROUNDS, objectives[-1]


def paper():
    """Both solvers start from the same maps, warm-start their duals, and stop at the same tolerance."""
    data, table = corpus(SPEAKERS, 9)
    problem = compressed(data, table, *WEIGHTS)
    start = starting_maps(problem, LATENT, 0, from_data=True)
    own, objective = per_round(alternate(problem, start))
    dense = ldrl_equations.rounds(*ldrl_equations.dense(data, table), start, WEIGHTS, NORM_TOLERANCE)
    peer, expected = per_round(dense)
    print_ratio("an iteration, against the dense equations", peer, own)
    print(f"objective after {ROUNDS + 1} iterations: dense {expected:.4f}, spkrec {objective:.4f}")


def utterances():
    for each in (9, 90, 360):
        data, table = corpus(SPEAKERS, each)
        began = time.perf_counter()
        problem = compressed(data, table, *WEIGHTS)
        once = time.perf_counter() - began
        seconds, _ = per_round(alternate(problem, starting_maps(problem, LATENT, 0, from_data=True)))
        print(
            f"{len(data.labels):7} vectors: {once:.2f} s once, and {seconds:.2f} s an iteration", flush=True
        )


def memory():
    data, table = corpus(5000, 9)
    with tempfile.TemporaryDirectory() as scratch:
        write(f"ark:{scratch}/vectors.ark", dict(zip(data.keys, data.vectors, strict=True)))
        write(f"ark:{scratch}/lookup.ark", dict(zip(data.speakers, table, strict=True)))
        Path(scratch, "utt2spk").write_text("".join(f"{key} {key.split('_')[0]}\n" for key in data.keys))
        for latent in (800, LATENT):
            line = f"spkrec train-ldrl --latent-size={latent} ark:vectors.ark ark:lookup.ark utt2spk ldrl.mdl"
            run = timed(line, scratch)
            print(f"5,000 speakers, h = {latent}: {run.seconds:.0f} s, peak {run.peak_mb:.0f} MB", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (paper, utterances, memory)}
    if not set(sys.argv[1:]) <= parts.keys():
        raise SystemExit(__doc__)
    for name in sys.argv[1:] or parts:
        parts[name]()
