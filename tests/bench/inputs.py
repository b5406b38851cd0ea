"""The files that the cases read. Each is made when a command first names it, and kept for later runs."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import layouts
import numpy as np
from timing import ROOT, timed

from helpers import write
from spkrec.embedders.neural.xvector_settings import SIZES as NETWORKS
from spkrec.io.datadir import DataDir
from spkrec.io.text import read_map, write_lines, write_map


class Size(NamedTuple):
    clips: int  # of the corpus's training set
    seconds: int  # of a long recording
    voices: int  # speakers in the other corpora's trees
    speakers: int  # who have only random vectors, ten each
    dimensions: int  # of those vectors
    components: int
    rank: int


SIZES = {"tiny": Size(40, 6, 12, 12, 10, 8, 10), "large": Size(4000, 3600, 300, 5000, 200, 256, 100)}


def _keys(size, each):
    return {
        f"s{speaker:05}-{n:02}": f"s{speaker:05}" for speaker in range(size.speakers) for n in range(each)
    }


def many(name, size):
    """A data directory of 40 utterances a speaker, with no audio behind it."""
    speaker_of = _keys(size, 40)
    files = {
        "wav.scp": {key: f"{key}.wav" for key in speaker_of},
        "utt2dur": dict.fromkeys(speaker_of, "3.0"),
    }
    DataDir(files | {"utt2spk": speaker_of}).write(name)


def vectors(name, size):
    """Ten vectors a speaker to train on. A fifth of the speakers enrol from three, and are tested on five."""
    random, speaker_of = np.random.default_rng(0), _keys(size, 10)
    centres = random.normal(size=(size.speakers, size.dimensions))
    rows = random.normal(centres.repeat(10, axis=0), 3).astype(np.float32)
    tested = [key for key in speaker_of if int(key[1:6]) < max(10, size.speakers // 5)]
    sets = {"train": speaker_of, "enroll": [key for key in tested if key[-1] < "3"]}
    sets["test"] = [key for key in tested if key[-1] >= "5"]
    table = dict(zip(speaker_of, rows, strict=True))
    for part, keys in sets.items():
        write(f"ark,scp:{name}/{part}.ark,{name}/{part}.scp", {key: table[key] for key in keys})
        DataDir({"utt2spk": {key: speaker_of[key] for key in keys}}).write(f"{name}/{part}")
    write(f"ark:{name}/lookup.ark", dict(zip(sorted(set(speaker_of.values())), centres[:, :20], strict=True)))
    write_map(f"{name}/held_out", {key: speaker_of[key] for key in sets["test"]})


def trials(name, _):
    """Every pair of a speaker and a test, and every 200th."""
    tests, models = read_map("vectors/test/utt2spk"), read_map("vectors/enroll/spk2utt")
    lines = [
        f"{model} {key} {'non' * (model != own)}target" for model in models for key, own in tests.items()
    ]
    write_lines(f"{name}/all", lines)
    write_lines(f"{name}/few", lines[:: 199 if len(lines) > 10000 else 3])


def kaldi_network(name, _):
    """The published x-vector network in Kaldi's form, with random weights."""
    layers, _ = NETWORKS["published"]
    lines, below, inputs = ["input-node name=input dim=60"], "input", 60

    def add(node, source, component):
        lines.append(f"component name={node} {component}")
        lines.append(f"component-node name={node} component={node} input={source}")
        return node

    for number, (outputs, taps, dilation, _) in enumerate(layers):
        spliced = ", ".join(f"Offset({below}, {(tap - taps // 2) * dilation})" for tap in range(taps))
        affine = f"type=AffineComponent input-dim={taps * inputs} output-dim={outputs}"
        below = add(f"affine{number}", f"Append({spliced})", affine)
        below, inputs = add(f"relu{number}", below, f"type=RectifiedLinearComponent dim={outputs}"), outputs
    add("sums", below, f"type=StatisticsExtractionComponent input-dim={inputs} include-variance=true")
    pooling = f"type=StatisticsPoolingComponent input-dim={1 + 2 * inputs} left-context=0 right-context=10000"
    add("pooled", "sums", f"{pooling} output-stddevs=true")
    add("embedding", "Round(pooled, 1)", f"type=AffineComponent input-dim={2 * inputs} output-dim=512")
    write_lines(f"{name}.config", [*lines, "output-node name=output input=embedding"])
    timed(["nnet3-init", f"{name}.config", name])


FRONT_END = "--num-ceps=20 --num-mel-bins=30 --center --cmn-window=300"
ENROLLED = "scp:vectors/enroll.scp vectors/enroll/utt2spk"
TRAIN = "scp:vectors/train.scp vectors/train/utt2spk"
LDRL = "scp:vectors/train.scp ark:vectors/lookup.ark"
CLOSED_SET = "vectors/enroll/utt2spk vectors/test/utt2spk"
# Each input's shell line, or its function with the inputs that it reads.
MAKERS = {
    "clips": "spkrec subset-data --utterances={clips} corpus/train clips",
    **{name: (getattr(layouts, name), "clips") for name in ("long", "stereo", "short", "flac", "pipes")},
    **{name: (getattr(layouts, name), "") for name in ("timit", "apollo", "librispeech", "voxceleb")},
    "fewer.scp": "head -n 1000 clips/wav.scp >fewer.scp",
    "many": (many, ""),
    "vectors": (vectors, ""),
    "trials": (trials, "vectors"),
    "mirror": "mkdir mirror && ln -s ../flac mirror/dev-clean && cd mirror"
    " && tar -chzf dev-clean.tar.gz --transform 's,^,LibriSpeech/,' dev-clean && md5sum *.gz >md5sum.txt",
    "mfcc.ark": "spkrec compute-mfcc --num-ceps=20 scp:clips/wav.scp ark:mfcc.ark",
    "long.ark": "spkrec compute-mfcc --num-ceps=20 scp:long/wav.scp ark:long.ark",
    "short.ark": "spkrec compute-mfcc --num-ceps=20 scp:short/wav.scp ark:short.ark",
    "deltas.ark": "spkrec add-deltas ark:mfcc.ark ark:deltas.ark",
    "vad.ark": "spkrec compute-vad ark:mfcc.ark ark:vad.ark",
    "packed.ark": "spkrec copy-table --compress ark:deltas.ark ark:packed.ark",
    "text.ark": "spkrec copy-table ark:short.ark ark,t:text.ark",
    "feats": f"spkrec compute-features {FRONT_END} scp:clips/wav.scp ark,scp:feats/ark,feats/scp",
    "ubm.mdl": "spkrec train-ubm --num-components={components} scp:feats/scp ubm.mdl",
    "stats": "spkrec compute-stats --order=2 ubm.mdl scp:feats/scp ark,scp:stats/ark,stats/scp",
    "ie.mdl": "spkrec train-ivector-extractor --rank={rank} --iterations=1 ubm.mdl scp:stats/scp ie.mdl",
    "pca.mdl": "spkrec train-supervector-pca --rank={rank} --iterations=1 ubm.mdl scp:stats/scp pca.mdl",
    "some.scp": "head -n 200 feats/scp >some.scp",
    "some.utt2spk": "LC_ALL=C join some.scp clips/utt2spk | cut -d' ' -f1,3 >some.utt2spk",
    "net.mdl": "spkrec train-xvector --size=published --epochs=0.001 scp:feats/scp clips/utt2spk net.mdl",
    "kaldi.net": (kaldi_network, ""),
    "gmms.mdl": "spkrec enroll-gmms ubm.mdl scp:stats/scp clips/utt2spk gmms.mdl",
    "plda.mdl": f"spkrec train-backend {TRAIN} plda.mdl",
    "cosine.mdl": f"spkrec train-backend --method=cosine {TRAIN} cosine.mdl",
    "asnorm.mdl": f"spkrec train-backend --score-norm=asnorm {TRAIN} asnorm.mdl",
    "calibration.mdl": "spkrec train-calibration trials/all scores.txt calibration.mdl",
    "trained": "egs/custom/run.sh --preset=best --corpus corpus --work trained",
    "crowd": "cp -R trained/exp/system crowd && spkrec enroll-speakers --force crowd clips"
    " && spkrec enroll crowd Ann stereo/0.wav",
    "talk": "mkdir talk && echo talk $(realpath stereo/0.wav) >talk/wav.scp",
    "talk.windows": "spkrec make-windows scp:talk/wav.scp talk.windows",
    "talk.vectors": "spkrec extract-embeddings --vad=false --segments=talk.windows campplus scp:talk/wav.scp"
    " ark,scp:talk.vectors/ark,talk.vectors/scp",
    "talk.rttm": "spkrec make-turns talk.windows scp:talk.vectors/scp talk.rttm",
    "ldrl.mdl": f"spkrec train-ldrl {LDRL} vectors/enroll/utt2spk ldrl.mdl",
    "scores.txt": f"spkrec score-trials plda.mdl {ENROLLED} scp:vectors/test.scp trials/all scores.txt",
    "plda.ark": f"spkrec score-speakers plda.mdl {ENROLLED} scp:vectors/test.scp ark:plda.ark",
    "cosine.ark": f"spkrec score-speakers cosine.mdl {ENROLLED} scp:vectors/test.scp ark:cosine.ark",
    "all.json": f"spkrec measure-identification {CLOSED_SET} all.json a/plda=ark:plda.ark",
    "trials.json": "spkrec measure-verification trials/all vectors/test/utt2spk trials.json a/b=scores.txt",
    "kaldi.ubm": "spkrec convert-model --to=kaldi ubm.mdl kaldi.ubm",
    "kaldi.post": "gmm-global-get-post --n=20 --min-post=0.025 kaldi.ubm scp:feats/scp ark:kaldi.post",
    "kaldi.ie": "ivector-extractor-init --ivector-dim={rank} --use-weights=false"
    " 'gmm-global-to-fgmm kaldi.ubm - |' kaldi.ie",
    "kaldi.plda": "spkrec convert-model --to=kaldi plda.mdl kaldi.plda",
    "kaldi.lda": "ivector-compute-lda --dim={dimensions} scp:vectors/train.scp"
    " ark:vectors/train/utt2spk kaldi.lda",
}


def enter(folder, corpus):
    """Work in the folder of one size's inputs."""
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    for name, target in (("corpus", corpus), ("egs", ROOT / "egs")):
        Path(name).unlink(missing_ok=True)
        Path(name).symlink_to(target)


def provide(line, size, making=""):
    """Make the inputs that a command names, and return it with the sizes filled in."""
    for name in re.findall(r"(?:(?<![\w./-])|(?<=\.\./))[\w.]+(?![\w=-])", line):
        if name in MAKERS and name != making and not Path(".made", name).exists():
            shutil.rmtree(name, ignore_errors=True)
            if isinstance(maker := MAKERS[name], str):
                timed(provide(maker, size, name))
            else:
                provide(maker[1], size)
                maker[0](name, size)
            write_lines(f".made/{name}", [])
    return line.format(**size._asdict())
