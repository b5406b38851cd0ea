"""The i-vector recipe against Kaldi, whole process to whole process and stage by stage.

Usage: SPKREC_KALDI=DIR python tests/bench/ivector.py CORPUS
CORPUS holds the Kaldi data directories train, enroll and test, and trials.
"""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import mean

from timing import CORES, ROOT, print_ratio, timed

from spkrec.io.text import read_map

# Kaldi's stages, and the numbers of ours that do the same work.
STAGES = {
    "features": [2],
    "ubm": [3],
    "posteriors": [4],
    "extractor": [5],
    "ivectors": [6],
    "backend scoring": [7],
}
ERRORS = "identification error {:.2f}%, EER {:.2f}%"
KALDI_ITERATIONS = 10
KALDI_SCHEDULE = [
    "--feature-options=--round-to-power-of-two=true --delta-window=3 --cmn-share=1"
    " --vad-energy-threshold=5.5",
    "--train-subsample=1",
    "--ubm-options=--sample-frames=1953 --sample-iterations=20 --subsample=5",
    "--ubm-iterations=4",
    f"--ivector-iterations={KALDI_ITERATIONS}",
]


def errors(corpus, scores):
    figures = dict(
        map(str.split, timed(["spkrec", "evaluate", corpus / "trials", scores]).output.splitlines())
    )
    return float(figures["id_error"]), float(figures["eer"])


def cache_audio(corpus):
    """So that neither side's time is the disk's."""
    for name in ("train", "enroll", "test"):
        for path in read_map(f"{corpus}/{name}/wav.scp").values():
            Path(path).read_bytes()


def run_kaldi(corpus, work):
    cache_audio(corpus)
    script = Path(__file__).with_name("kaldi_ivector.sh")
    run = timed([script, corpus, corpus / "trials", work], KALDI=os.environ["SPKREC_KALDI"], NJ=CORES)
    stages = {name: float(seconds) for name, seconds, _ in map(str.split, run.output.splitlines())}
    print("Kaldi:", ERRORS.format(*errors(corpus, work / "scores")))
    shutil.rmtree(work)
    return run.seconds, stages


def run_own(corpus, work, *options):
    shutil.rmtree(work, ignore_errors=True)
    cache_audio(corpus)
    run = timed(
        [ROOT / "egs/custom/run.sh", "--corpus", corpus, "--work", work, "--preset=ivector", *options]
    )
    stages = {int(path.parent.name[:2]): float(path.read_text()) for path in work.glob("exp/log/*/seconds")}
    return run, stages, errors(corpus, work / "exp/scores.txt")


def compare(title, kaldi_seconds, kaldi_stages, runs):
    print(f"\n{title}")
    for names, numbers in STAGES.items():
        own = mean(sum(stages[number] for number in numbers) for _, stages, _ in runs)
        print_ratio(names, sum(kaldi_stages[name] for name in names.split()), own)
    print_ratio(
        "whole process, with preparation and report", kaldi_seconds, mean(run.seconds for run, _, _ in runs)
    )
    for run, _, figures in runs:
        print(f"{run.seconds:.1f} s, peak {run.peak_mb:.0f} MB,", ERRORS.format(*figures))
    print("mean:", ERRORS.format(*map(mean, zip(*(figures for _, _, figures in runs), strict=True))))


def main(corpus):
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder, "work")
        kaldi = run_kaldi(corpus, work)
        compare(
            "Default schedule, seeds 0 to 2", *kaldi, [run_own(corpus, work, f"--seed={n}") for n in range(3)]
        )
        compare(
            "Kaldi's front end and iteration counts, on every frame",
            *kaldi,
            [run_own(corpus, work, *KALDI_SCHEDULE)],
        )
        log = "".join(path.read_text() for path in work.glob("exp/log/05_*/*.log"))
        iteration = mean(map(float, re.findall(r"objective \S+, (\S+) s", log)))
        print_ratio("one extractor iteration", kaldi[1]["extractor"] / KALDI_ITERATIONS, iteration)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve()) if len(sys.argv) == 2 else sys.exit(__doc__)
