"""Time and memory as the input grows.

Usage: python tests/bench/scale.py CORPUS [jobs] [tenfold] [trials] [hour] [voxceleb]
CORPUS is as for ivector.py. `tenfold` needs 20 GB of disk; `voxceleb` needs SPKREC_KALDI and 16 GB.
"""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from timing import ROOT, print_ratio, timed

from spkrec.io.datadir import DataDir, combine, read_data
from spkrec.io.models import read_model
from spkrec.io.text import read_map


def show(name, run):
    print(f"{name:52} {run.seconds:7.1f} s   peak {run.peak_mb:6.0f} MB", flush=True)


def repeated(data, copies):
    """Under new keys, speakers included."""

    def renamed(copy):
        rename = {"wav.scp": str, "utt2spk": f"c{copy}-{{}}".format}
        return DataDir(
            {
                name: {f"c{copy}-{key}": rename[name](value) for key, value in data.files[name].items()}
                for name in rename
            }
        )

    return combine(map(renamed, range(copies)))


def tenfold(corpus, scratch, systems_run=("supervector_nap", "ivector_plda", "extended")):
    """The best preset, and the i-vector and extended systems, on the corpus and on ten copies of it."""
    trials = (corpus / "trials").read_text().splitlines()
    for copies in (1, 10):
        own, work = scratch / f"corpus{copies}", scratch / "work"
        for name in ("train", "enroll", "test"):
            repeated(read_data(corpus / name), copies).write(own / name)
        lines = (
            re.sub(r"(\S+)\s+(\S+)", rf"c{copy}-\1 c{copy}-\2", line, count=1)
            for copy in range(copies)
            for line in trials
        )
        (own / "trials").write_text("\n".join(lines))
        for systems in systems_run:
            command = [
                ROOT / "egs/custom/run.sh",
                "--corpus",
                own,
                "--work",
                work,
                f"--preset={'best' if systems == 'supervector_nap' else 'ivector'}",
                f"--systems={systems}",
            ]
            show(f"{systems}, {copies} times the corpus", run := timed(command))
            cpu = run.cpu_seconds
            disk = sum(path.stat().st_size for path in work.rglob("*") if path.is_file())
            hours = (
                sum(
                    float(seconds)
                    for name in ("train", "enroll", "test")
                    for seconds in read_map(f"{work}/data/{name}/utt2dur").values()
                )
                / 3600
            )
            print(f"  {hours:.1f} hours of audio, {cpu / 3600:.3f} core-hours, {disk / 1e9:.1f} GB on disk")
            show("  run again", timed(command))
            shutil.rmtree(work)


def jobs(corpus, scratch):
    """How far the models and errors move with the launcher and the number of jobs."""
    runs = [("run_local", 1), ("run_local", 7)]
    runs += [(f"run_{name} --mem 2G", 3) for name in os.environ.get("SPKREC_SCHEDULERS", "").split()]
    first = None
    for launcher, count in runs:
        work = scratch / "work"
        options = ["--corpus", corpus, "--work", work, "--preset=ivector", "--nj", count, "--cmd", launcher]
        show(f"{launcher}, --nj {count}", timed([ROOT / "egs/custom/run.sh", *options]))
        ubm, extractor = (read_model(f"{work}/exp/mfcc/{name}.mdl")[0] for name in ("ubm", "ivectors"))
        arrays = {"UBM means": ubm.means, "loadings": extractor.loadings}
        first = first or arrays
        for name, array in arrays.items():
            gap = np.linalg.norm(array - first[name]) / np.linalg.norm(array)
            print(f"  {name} differ by {gap:.1e} of their norm")
        print(" ", *timed(["spkrec", "evaluate", corpus / "trials", work / "exp/scores.txt"]).output.split())
        shutil.rmtree(work)


def trials(_, scratch):
    """Five million trials of 200-dimensional vectors."""
    random = np.random.default_rng(0)
    points = random.normal(size=(1000, 200))
    with open(scratch / "vectors.txt", "w") as vectors, open(scratch / "utt2spk", "w") as speakers:
        for number in range(5000):
            print(f"u{number} [", *random.normal(points[number % 1000], 3).round(3), "]", file=vectors)
            print(f"u{number} s{number % 1000}", file=speakers)
    with open(scratch / "trials", "w") as listing:
        for model in range(1000):
            listing.writelines(
                f"s{model} u{test} {'non' * (test % 1000 != model)}target\n" for test in range(5000)
            )
    timed(
        "spkrec copy-table ark:vectors.txt ark:v.ark && spkrec train-backend ark:v.ark utt2spk plda.mdl",
        scratch,
    )
    show(
        "score-trials, 5 million",
        timed("spkrec score-trials plda.mdl ark:v.ark utt2spk ark:v.ark trials scores", scratch),
    )
    show("evaluate, 5 million", timed("spkrec evaluate --intervals trials scores", scratch))


def hour(corpus, scratch):
    """An hour of speech in one recording."""
    paths = list(read_data(corpus / "train").files["wav.scp"].values())[:200]
    speech = np.concatenate([soundfile.read(path, dtype="int16")[0] for path in paths])
    for rate, channels in ((16000, 1), (44100, 2)):
        with soundfile.SoundFile(scratch / "hour.wav", "w", rate, channels) as sound:
            while sound.frames < 3600 * rate:
                sound.write(speech[: 3600 * rate - sound.frames, None].repeat(channels, axis=1))
        (scratch / "wav.scp").write_text("hour hour.wav\n")
        command = "spkrec compute-features --num-ceps=20 --center scp:wav.scp ark:hour.ark"
        show(f"compute-features, an hour at {rate} Hz in {channels} channels", timed(command, scratch))


def voxceleb(corpus, scratch):
    """One whole EM iteration at 2,048 components, 72 dimensions and rank 400, on 1,024 utterances."""
    timed(
        f"spkrec subset-data --utterances=1024 '{corpus}/train' data"
        " && spkrec compute-features --num-ceps=24 --num-mel-bins=30 scp:data/wav.scp ark,scp:f.ark,f.scp"
        " && spkrec train-ubm --num-components=2048 --sample-iterations=0 --iterations=0 scp:f.scp ubm.mdl"
        " && spkrec compute-stats ubm.mdl scp:f.scp ark,scp:stats.ark,stats.scp"
        " && spkrec convert-model --to=kaldi ubm.mdl dubm && gmm-global-to-fgmm dubm fubm"
        " && gmm-global-get-post --n=20 --min-post=0.025 dubm scp:f.scp ark:post"
        " && ivector-extractor-init --ivector-dim=400 --use-weights=false fubm ie",
        scratch,
    )
    own = timed(
        "spkrec train-ivector-extractor --rank=400 --iterations=1 ubm.mdl scp:stats.scp ie.mdl", scratch
    )
    show("train-ivector-extractor, with its start", own)
    accumulate = "ivector-extractor-acc-stats --compute-auxf=false --update-variances=false"
    accumulate += " ie 'scp:{} -n 512 f.scp |' ark,s,cs:post {}"
    e_step = timed(
        f"{accumulate.format('head', 'a')} & {accumulate.format('tail', 'b')} && wait $!",
        scratch,
        OPENBLAS_NUM_THREADS=1,
    )
    m_step = timed(
        "ivector-extractor-sum-accs a b sums && ivector-extractor-est --num-threads=2 ie sums ie",
        scratch,
        OPENBLAS_NUM_THREADS=1,
    )
    show("Kaldi's E-step, two jobs", e_step)
    show("Kaldi's sum and M-step", m_step)
    print_ratio(
        "one iteration",
        e_step.seconds + m_step.seconds,
        float(re.findall(r"objective \S+, (\S+) s", own.output)[0]),
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (jobs, trials, hour, tenfold, voxceleb)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    for name in sys.argv[2:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(sys.argv[1]).resolve(), Path(folder))
