"""Speed of egs/ntimit's features and models against their peers, and its memory at 630 speakers.

Usage: SPKREC_KALDI=DIR python tests/bench/supervectors.py NTIMIT_DIR SCRATCH_DIR [PART]...

The parts are features, extractor and memory. Each side gets the same input and the same cores.
"""

import re
import sys
from pathlib import Path

import python_speech_features
import soundfile
import soxr
from numpy import hamming
from threadpoolctl import threadpool_limits
from timing import CORES, ROOT, best_of, print_ratio, timed

from spkrec.features.frontend import FEATURES, FrontEnd

RATE = 8000
ONE_THREAD = {"OMP_NUM_THREADS": 1, "OPENBLAS_NUM_THREADS": 1}
CEPSTRA = f"--sample-frequency={RATE} --num-ceps=20 --num-mel-bins=26 --dither=0"
NTIMIT_SPEAKERS = 630


def fastest(command, work, repeats=2, **environment):
    return min(timed(command, work, **environment).seconds for _ in range(repeats))


def prepare(corpus, work, rate):
    """The SX and SI sentences as WAV files, listed in RATE.scp."""
    if (work / f"{rate}.scp").exists():
        return
    timed(["spkrec", "prepare-timit", "--protocol=sa", corpus, work / "data"])
    (work / str(rate)).mkdir(exist_ok=True)
    lines = []
    for key, path in (line.split(None, 1) for line in (work / "data/train/wav.scp").read_text().splitlines()):
        samples, own_rate = soundfile.read(path)
        soundfile.write(work / f"{rate}/{key}.wav", soxr.resample(samples, own_rate, rate), rate)
        lines.append(f"{key} {rate}/{key}.wav\n")
    (work / f"{rate}.scp").write_text("".join(lines))


def features_at(rate, plp_options, work):
    plp = f"{plp_options} scp:{rate}.scp ark:/dev/null"
    tools = ("compute-plp-feats", "spkrec compute-plp")
    print_ratio(f"{rate} Hz: PLP, Kaldi", *(fastest(f"{tool} {plp}", work, **ONE_THREAD) for tool in tools))

    clips = [soundfile.read(path, dtype="int16")[0] for path in sorted(work.glob(f"{rate}/*"))[::8]]
    settings = FrontEnd(
        style="htk", sample_frequency=rate, num_ceps=19, num_mel_bins=26, window_type="hamming"
    )

    def seconds(extract):
        with threadpool_limits(1):
            return best_of(7, lambda: [extract(clip) for clip in clips])

    own = {name: seconds(lambda clip, name=name: FEATURES[name](clip, settings)) for name in FEATURES}
    peer = seconds(
        lambda clip: python_speech_features.ssc(clip, rate, nfft=settings.fft_size, winfunc=hamming)
    )
    print_ratio(f"{rate} Hz: SSC, python_speech_features", peer, own["ssc"])
    for name in ("pitch", "glomm"):
        print(f"{rate} Hz: {name} costs {own[name] / own['mfcc']:.1f} times our MFCC")


def features(corpus, work):
    """On one core: PLP as processes, at the recipe's sizes and at Kaldi's defaults; the rest in memory."""
    for rate, plp_options in ((RATE, f"{CEPSTRA} --lpc-order=19"), (16000, "--dither=0")):
        prepare(corpus, work, rate)
        features_at(rate, plp_options, work)


def extractor(corpus, work):
    """One EM iteration at rank 400, on 60 dimensions and 256 components. Both sides start from posteriors or
    statistics on disk and end with a saved model, and neither counts its initialisation."""
    prepare(corpus, work, RATE)
    for command in (
        f"spkrec compute-features {CEPSTRA} scp:{RATE}.scp ark,scp:feats.ark,feats.scp",
        "spkrec train-ubm --iterations=1 scp:feats.scp ubm",
        "spkrec compute-stats --order=2 ubm scp:feats.scp ark,scp:stats.ark,stats.scp",
        "spkrec convert-model --to=kaldi ubm kaldi.ubm && gmm-global-to-fgmm kaldi.ubm kaldi.full",
        "ivector-extractor-init --ivector-dim=400 --use-weights=false kaldi.full kaldi.ie",
    ):
        timed(command, work)
    lines = (work / "feats.scp").read_text().splitlines(keepends=True)
    for job in range(CORES):
        (work / f"feats.{job + 1}.scp").write_text("".join(lines[job::CORES]))
    jobs = f"{ROOT}/utils/run_local JOB=1:{CORES} log.JOB"
    timed(
        f"{jobs} gmm-global-get-post --n=20 --min-post=0.025 kaldi.ubm scp:feats.JOB.scp ark:post.JOB", work
    )
    peer = timed(
        f"{jobs} ivector-extractor-acc-stats --compute-auxf=false --update-variances=false "
        "kaldi.ie scp:feats.JOB.scp ark,s,cs:post.JOB acc.JOB && ivector-extractor-sum-accs acc.* sum && "
        f"ivector-extractor-est --num-threads={CORES} kaldi.ie sum kaldi.next",
        work,
        **ONE_THREAD,
    )
    # With a record, the iteration reads its data and saves a checkpoint, as Kaldi's must.
    (work / "record").unlink(missing_ok=True)
    own = timed(
        "spkrec --record=record train-ivector-extractor --rank=400 --iterations=1 ubm scp:stats.scp ie",
        work,
    )
    iteration = float(re.search(r"objective \S+, (\S+) s", own.output)[1])
    print_ratio(f"Extractor iteration, {len(lines)} clips, {CORES} cores", peer.seconds, iteration)

    timed("spkrec train-supervector-pca --rank=400 --iterations=1 ubm scp:stats.scp pca", work)
    for name, tool in (("i-vector", "extract-ivectors ie"), ("extended", "extract-supervectors pca")):
        seconds = fastest(f"spkrec {tool} scp:stats.scp ark:/dev/null", work, 1, **ONE_THREAD)
        print(f"{name}: {1000 * seconds / len(lines):.2f} ms per utterance from statistics, one core")


def memory(corpus, work):
    """Speakers repeat under new names up to NTIMIT's number. Memory does not depend on the iterations."""
    speakers = sorted(path for path in corpus.glob("*/*/*") if path.is_dir())
    for number in range(NTIMIT_SPEAKERS):
        folder = work / f"corpus/train/dr1/m{number:04}"
        folder.mkdir(parents=True, exist_ok=True)
        for audio in speakers[number % len(speakers)].iterdir():
            (folder / audio.name).unlink(missing_ok=True)
            (folder / audio.name).symlink_to(audio)
    options = "--features=mfcc --ubm-iterations=1 --ivector-iterations=1 --pca-iterations=1"
    run = timed(f"{ROOT}/egs/ntimit/run.sh --corpus=corpus --work=run {options}", work)
    tables = " ".join(sorted(f"scp:{path}" for path in work.glob("run/exp/mfcc/*/speakers.scp"))[:15])
    fusion = timed(
        f"spkrec fuse-speakers run/data/train/utt2spk run/data/test/utt2spk {tables} ark:/dev/null", work
    )
    print(
        f"{NTIMIT_SPEAKERS} speakers: largest job {run.peak_mb:.0f} MB, fusion of 15 {fusion.peak_mb:.0f} MB"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (features, extractor, memory)}
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(parts):
        sys.exit(__doc__)
    corpus, work = (Path(name).resolve() for name in sys.argv[1:3])
    work.mkdir(parents=True, exist_ok=True)
    for name in sys.argv[3:] or parts:
        parts[name](corpus, work)
