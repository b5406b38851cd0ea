"""Give tools damaged files, under caps on memory and processor time, and print each kind of fault once.

Usage: python tests/fuzz.py ROUNDS [SEED [FILE...]]
A tool must succeed, or fail with one short line and no output file. The exit status is 1 after any fault.
"""

import io
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import traceback
import warnings
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from random import Random

import numpy as np
import soundfile

from helpers import ROOT, random_gmm, write
from mutations import damage_anywhere, damage_bytes, damage_entry, damage_model, damage_text
from spkrec import cli
from spkrec.corpora.synthetic import Voice, speak
from spkrec.embedders.neural.xvector import Layer, Network
from spkrec.errors import SpkrecError, describe
from spkrec.io.models import load_model, save_model
from spkrec.io.text import read_lines
from spkrec.pipeline.launchers.request import parse_request
from spkrec.pipeline.launchers.scheduler_config import parse_config
from spkrec.system.recogniser import Branch

MEMORY_BYTES = 1 << 30
SECONDS = 10
LONGEST_MESSAGE = 1500

AUDIO = {"a.wav": "PCM_16", "float.wav": "FLOAT", "a.flac": "PCM_16", "a.nist": "ULAW", "a.ogg": "VORBIS"}
TEXTS = {
    "data/wav.scp": "r1 a.wav\nr2 a.flac\n",
    "data/segments": "u0 r1 0 0.1\nu1 r1 0.1 -1\nu2 r2 0.05 0.2\n",
    "data/utt2spk": "u0 s0\nu1 s1\nu2 s0\n",
    "data/spk2utt": "s0 u0 u2\ns1 u1\n",
    "data/utt2dur": "u0 0.1\nu1 0.1\nu2 0.15\n",
    "data/utt2session": "u0 a\nu1 a\nu2 b\n",
    "data/spk2gender": "s0 f\ns1 m\n",
    "lost": "u9 too short\nu10\n",
    "embeddings": "u0 [ 1 -2.5 3e2 ]\nu1  [ 0.5 0 1 ]\n",
    "alignments": "u0 1 2 3\nu1 4\n",
    "records": "record\n",
    "utt2spk": "".join(f"u{n} s{n % 3}\n" for n in range(9)),
    "trials": "s0 u0 target\ns1 u0 nontarget\ns0 u1 nontarget\ns1 u1 target\n",
    "scores": "s0 u0 1.5\ns1 u0 -2\ns0 u1 0.25\ns1 u1 3e-1\n",
    "ranges.scp": "u0 feats:3[0:5]\nu1 feats:3[1:2,0:1]\nu2 feats:3\n",
    "mfcc.conf": "--num-ceps=13 # of 23\n--frame-length=25\n--sample-frequency=16000\n--use-energy=true\n",
    "specifier": "scp,p,s,cs:ranges.scp",
    "recipe.conf": "rank=200 # more\n--feature plp\nskip = true\nwords='a b'\n",
    "shard": "--shard=1:2",
    "request": "--mem 2G --num-threads=2 JOB=1:3 log.JOB echo JOB",
    "queue.conf": "command submit -V # all\noption mem=* -l 'mem=$0'\noption gpu=0\ndefault gpu=0\n",
    **{f"{name}.scp": f"u {name}\n" for name in AUDIO},
}
SET_UP = """copy-table ark:feats ark,t:text
copy-table --compress ark:feats ark:compressed
compute-stats --order=2 ubm ark:feats ark:stats
convert-model --to=kaldi ubm dubm
convert-model --to=kaldi --binary=false ubm dubm.txt
train-ivector-extractor --rank=3 ubm ark:stats extractor
train-supervector-pca --rank=2 ubm ark:stats pca
enroll-gmms ubm ark:stats utt2spk gmms
extract-ivectors extractor ark:stats ark:vectors
train-backend ark:vectors utt2spk plda
convert-model --to=kaldi plda kaldi_plda
train-backend --method=elm --elm-units=5 ark:vectors utt2spk elm
train-ldrl --latent-size=4 --iterations=1 ark:vectors ark:lookup utt2spk ldrl
train-calibration trials scores calibration
extract-mean-supervectors ubm ark:feats ark:means
train-backend --method=cosine --transform=nap --score-norm=snorm ark:means utt2spk nap
pack-branch --num-ceps=2 --delta-order=0 ubm nap branch
pack-system calibration branch system
enroll system ann voice.wav"""

_SCORE = "score-speakers {} ark:vectors utt2spk ark:vectors ark:out"
_CUT = "compute-mfcc --shard=1/2 --segments=data/segments scp:data/wav.scp ark:out"
_STATS = "compute-stats --order=2 ubm ark:feats ark:out"
_TRAIN = "train-ivector-extractor --rank=2 --iterations=1 ubm ark:stats out"


def parse_launch():
    """A launcher's two parsers, with nothing launched."""
    request = parse_request(Path("request").read_text(errors="replace").split())
    request.number("num_threads", 1), request.command(request.jobs.start)
    parse_config(read_lines("queue.conf"), "queue.conf").submission({"mem": "2G"})


def use_branch():
    branch = load_model("branch", Branch)
    vector = branch.embed(branch.front_end.extract([soundfile.read("a.wav", dtype="int16")[0]])[0])
    branch.model(branch.back_end.transform.apply(vector)[0], 2)


def parse_shell_config():
    script = '. "$0"; option rank 1 -; option skip false -; option words "" -; option feature mfcc -'
    script += "; choices feature mfcc plp; read_config recipe.conf set_option"
    done = subprocess.run(
        ["bash", "-euc", script, ROOT / "utils/options.sh"], capture_output=True, timeout=60
    )
    is_refusal = done.stderr.startswith(b"options.sh: error: recipe.conf:") and done.stderr.count(b"\n") == 1
    assert is_refusal if done.returncode else not done.stderr, done.stderr
    assert not os.path.exists("evaluated")


# The file, the damage, and the command that reads it. `@FILE` stands for the file's text.
CASES = [
    *(
        (name, damage_bytes, f"copy-table ark:{name} ark,t:out")
        for name in ("feats", "compressed", "vectors")
    ),
    ("text", damage_text, "copy-table --compress ark:text ark:out"),
    ("embeddings", damage_text, "score-speakers plda ark:vectors utt2spk ark:embeddings ark:out"),
    ("alignments", damage_text, "copy-table ark:alignments ark:out"),
    ("lost", damage_text, "train-backend --lost=lost ark:vectors utt2spk out"),
    ("record", damage_text, "check-stage records"),
    ("wavs", damage_bytes, "compute-mfcc ark:wavs ark:out"),
    ("ranges.scp", damage_text, "copy-table scp:ranges.scp ark:out"),
    ("specifier", damage_text, "copy-table @specifier ark:out"),
    ("shard", damage_text, "copy-table @shard ark:feats ark:out"),
    ("shard", damage_text, "copy-table @shard scp:ranges.scp ark:out"),
    *((name, damage_text, "validate-data data") for name in TEXTS if name.startswith("data/")),
    *((f"data/{name}", damage_text, _CUT) for name in ("wav.scp", "segments", "utt2dur")),
    *((name, damage_text, "evaluate trials scores") for name in ("trials", "scores")),
    ("trials", damage_text, "score-trials plda ark:vectors utt2spk ark:vectors trials out"),
    *((name, damage_text, parse_launch) for name in ("request", "queue.conf")),
    ("recipe.conf", damage_text, parse_shell_config),
    ("utt2spk", damage_text, "train-backend ark:vectors utt2spk out"),
    ("mfcc.conf", damage_text, "compute-mfcc --config=mfcc.conf scp:a.wav.scp ark:out"),
    *((name, damage_bytes, f"compute-mfcc scp:{name}.scp ark:out") for name in AUDIO),
    ("a.wav", damage_bytes, "validate-data data"),
    *((name, damage_bytes, f"convert-model {name} out") for name in ("dubm", "kaldi_plda")),
    ("dubm.txt", damage_text, "convert-model dubm.txt out"),
    ("ubm", damage_bytes, "show-model ubm"),
    ("ubm", damage_model, _STATS),
    ("extractor", damage_model, "extract-ivectors extractor ark:stats ark:out"),
    ("pca", damage_model, "extract-supervectors pca ark:stats ark:out"),
    ("gmms", damage_model, "score-gmms gmms ark:feats ark:out"),
    ("calibration", damage_model, "apply-calibration calibration trials scores out"),
    ("nap", damage_model, "score-speakers nap ark:means utt2spk ark:means ark:out"),
    ("branch", damage_model, use_branch),
    ("system/system.json", damage_text, "list-speakers system"),
    ("system/speakers.db", damage_anywhere, "list-speakers system"),
    ("system/speakers.db", damage_anywhere, "identify system voice.wav"),
    ("network", damage_model, "extract-xvectors network ark:feats ark:out"),
    *((name, damage_model, _SCORE.format(name)) for name in ("plda", "elm", "ldrl")),
    *(
        (name, damage, command)
        for damage in (damage_bytes, damage_entry)
        for name, command in [
            ("feats", _STATS),
            ("feats", "train-ubm --num-components=2 --iterations=1 ark:feats out"),
            ("stats", _TRAIN),
            ("stats", "extract-ivectors extractor ark:stats ark:out"),
            ("stats", "train-supervector-pca --rank=2 --iterations=1 ubm ark:stats out"),
            ("stats", "enroll-gmms ubm ark:stats utt2spk out"),
            ("vectors", _SCORE.format("plda")),
        ]
    ),
]


def run(command):
    """The exit status and the log."""
    if callable(command):
        try:
            return command() or 0, ""
        except SpkrecError as error:
            return 1, f": error: {describe(error)}"
    words = [
        Path(word[1:]).read_text(errors="replace") if word[0] == "@" else word for word in command.split()
    ]
    words = [word.replace(":", "/") if word.startswith("--shard") else word for word in words]
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as log:
        return cli.run(words), log.getvalue()


def set_up():
    random = np.random.default_rng(0)
    os.mkdir("data")
    for name, text in TEXTS.items():
        Path(name).write_text(text)
    for name, subtype in AUDIO.items():
        soundfile.write(name, random.uniform(-0.5, 0.5, 3200), 16000, subtype)
    Path("wavs").write_bytes(b"".join(key + Path("a.wav").read_bytes() for key in (b"u0 ", b"u1 ")))
    Path("record").write_text(
        json.dumps({"folder": os.getcwd(), "command": ["a"], "files": {"absent": None}})
    )
    soundfile.write("voice.wav", speak(Voice.draw(random), 2, random), 16000)
    save_model("ubm", ubm := random_gmm(3, 2, random))
    write("ark:feats", {f"u{n}": ubm.sample(12, random) for n in range(9)})
    write("ark:lookup", {f"s{n}": random.normal(size=2) for n in range(3)})
    weights, bias = random.standard_normal((6, 3), np.float32), np.ones(3, np.float32)
    save_model("network", Network((Layer(weights, bias, 3, 2, 2), Layer(weights, bias))))
    for command in [*SET_UP.splitlines(), *{command for _, _, command in CASES}]:
        Path("out").unlink(missing_ok=True)
        status, log = run(command)
        assert status == 0, f"{command}: {log}"


def fault_of(command):
    """What went wrong, as its kind and its details, or None."""
    Path("out").unlink(missing_ok=True)
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    try:
        status, log = run(command)
    except SystemExit:  # the damage spelled --help
        return None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = ([frame for frame in frames if "/spkrec/" in frame.filename] or frames)[-1]
        return f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}", str(error)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    message = log.partition(": error: ")[2].removesuffix("\n")
    faults = {
        "memory": "out of memory" in message,
        "an unreadable message": len(message) > LONGEST_MESSAGE or not message.isprintable(),
        "output after a failure": status and os.path.exists("out"),
    }
    return next(((f"{kind} from {command}", message) for kind, found in faults.items() if found), None)


def _overtime(*_):
    raise RuntimeError(f"over {SECONDS} s of processor time")


def main(rounds, seed, names):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGPROF, _overtime)
    warnings.simplefilter("error", RuntimeWarning)
    set_up()
    seen, runs = set(), 0
    for name, damage, command in CASES:
        if names and name not in names:
            continue
        sound, random = (
            Path(name).read_bytes(),
            Random(f"{seed} {name} {getattr(command, '__name__', command)}"),
        )
        for _ in range(rounds):
            content = damage(sound, random)
            # Text must not come to name a command, or a file outside this folder.
            Path(name).write_bytes(content.translate(None, b"|/") if name in TEXTS else content)
            if (fault := fault_of(command)) and fault[0] not in seen:
                seen.add(fault[0])
                print(f"{name}, {damage.__name__}: {fault[0]}: {fault[1][:200]!r}", flush=True)
            runs += 1
        Path(name).write_bytes(sound)
    print(f"{runs} runs, {len(seen)} kinds of fault")
    return bool(seen)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not "".join(sys.argv[1:3]).isdecimal():
        sys.exit(__doc__)
    sys.stdin = io.TextIOWrapper(io.BytesIO())
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        sys.exit(main(int(sys.argv[1]), "".join(sys.argv[2:3]) or "0", sys.argv[3:]))
