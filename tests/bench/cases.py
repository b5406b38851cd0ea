"""What is timed: a shell line for each tool and recipe, with Kaldi's line where it has one.

Lines name files of inputs.py, and write under out/. A case's title describes its large input.
"""

from collections.abc import Callable
from typing import NamedTuple

from inputs import CLOSED_SET, ENROLLED, FRONT_END, LDRL, TRAIN


class Case(NamedTuple):
    title: str
    own: str
    peer: str = ""
    # Operations in its matrix products, from the sizes and the number of frames.
    operations: Callable[..., float] | None = None
    tiny_options: str = ""

    @property
    def name(self):
        words = self.own.split()
        return words[words.index("spkrec") + 1] if "spkrec" in words else words[0].removesuffix("/run.sh")


def beside(title, tool, program, arguments):
    """A tool and a program that take the same arguments."""
    return Case(title, f"spkrec {tool} {arguments} ark:out/a", f"{program} {arguments} ark:out/a")


def mfcc(title, arguments):
    return beside(title, "compute-mfcc", "compute-mfcc-feats", f"--dither=0 {arguments}")


def kaldi_features(audio):
    return (
        f"compute-mfcc-feats --dither=0 --num-ceps=20 --num-mel-bins=30 scp:{audio}/wav.scp ark:out/raw"
        " && compute-vad ark:out/raw ark:out/vad && add-deltas ark:out/raw ark:-"
        " | apply-cmvn-sliding --center --cmn-window=300 ark:- ark:-"
        " | select-voiced-frames ark:- ark,s,cs:out/vad ark:out/a"
    )


def kaldi_scores(trials):
    enroll, test = (
        f"'ark:transform-vec kaldi.lda scp:vectors/{name}.scp ark:- | ivector-normalize-length ark:- ark:- |'"
        for name in ("enroll", "test")
    )
    return (
        f"ivector-mean ark:vectors/enroll/spk2utt {enroll} ark:out/means ark:out/n"
        f" && ivector-plda-scoring --num-utts=ark:out/n kaldi.plda ark:out/means {test}"
        f" 'cut -d\" \" -f1,2 {trials} |' out/a"
    )


CLIPS, SHORT, LONG = "4,000 clips", "20,000 clips of 0.5 s", "three hours"
FEATURES = [
    mfcc(CLIPS, "scp:clips/wav.scp"),
    mfcc(LONG, "scp:long/wav.scp"),
    mfcc(SHORT, "scp:short/wav.scp"),
    mfcc("an hour at 44.1 kHz in stereo", "--allow-downsample --channel=0 scp:stereo/wav.scp"),
    mfcc("1,200 pipes", "scp:pipes/wav.scp"),
    Case(
        "3,600 segments",
        "spkrec compute-mfcc --segments=long/segments scp:long/wav.scp ark:out/a",
        "extract-segments scp:long/wav.scp long/segments ark:-"
        " | compute-mfcc-feats --dither=0 ark:- ark:out/a",
    ),
    Case("1,200 FLAC clips", "spkrec compute-mfcc scp:flac/wav.scp ark:out/a"),
    beside(CLIPS, "compute-fbank", "compute-fbank-feats", "--dither=0 --num-mel-bins=80 scp:clips/wav.scp"),
    Case("1,000 clips", "spkrec extract-embeddings campplus scp:fewer.scp ark:out/a"),
    beside(CLIPS, "compute-plp", "compute-plp-feats", "--dither=0 scp:clips/wav.scp"),
    Case(CLIPS, "spkrec compute-ssc scp:clips/wav.scp ark:out/a"),
    beside("1,000 clips", "compute-pitch", "compute-kaldi-pitch-feats", "scp:fewer.scp"),
    Case(CLIPS, "spkrec compute-glomm scp:clips/wav.scp ark:out/a"),
    *(
        Case(
            title, f"spkrec compute-features {FRONT_END} scp:{audio}/wav.scp ark:out/a", kaldi_features(audio)
        )
        for title, audio in ((CLIPS, "clips"), (f"{SHORT}, 1% silent", "short"))
    ),
    Case(f"PNCCs of {CLIPS}", "spkrec compute-features --feature=pncc scp:clips/wav.scp ark:out/a"),
    beside(CLIPS, "add-deltas", "add-deltas", "ark:mfcc.ark"),
    beside(LONG, "add-deltas", "add-deltas", "ark:long.ark"),
    beside(CLIPS, "apply-cmvn", "apply-cmvn-sliding", "--center --cmn-window=300 ark:deltas.ark"),
    beside(f"{LONG}, with variances", "apply-cmvn", "apply-cmvn-sliding", "--norm-vars ark:long.ark"),
    Case(
        f"warping {CLIPS}", "spkrec apply-cmvn --cmn=warp --center --cmn-window=301 ark:deltas.ark ark:out/a"
    ),
    beside(CLIPS, "compute-vad", "compute-vad", "ark:mfcc.ark"),
    beside(CLIPS, "select-voiced-frames", "select-voiced-frames", "ark:deltas.ark ark,s,cs:vad.ark"),
]

TABLES = [
    beside(CLIPS, "copy-table", "copy-feats", "ark:deltas.ark"),
    beside("the same, compressing", "copy-table", "copy-feats", "--compress ark:deltas.ark"),
    beside("the same, from compressed", "copy-table", "copy-feats", "ark:packed.ark"),
    beside(f"{SHORT}, from text", "copy-table", "copy-feats", "ark:text.ark"),
    Case(
        "the same, to text",
        "spkrec copy-table ark:short.ark ark,t:out/a",
        "copy-feats ark:short.ark ark,t:out/a",
    ),
    beside("50,000 vectors by script", "copy-table", "copy-vector", "scp:vectors/train.scp"),
    Case("a UBM", "spkrec convert-model kaldi.ubm out/a", "gmm-global-copy kaldi.ubm out/a"),
    Case("a UBM", "spkrec show-model ubm.mdl", "gmm-global-info kaldi.ubm"),
]

MANY = "200,000 utterances"
DATA = [
    Case("", "spkrec --help"),
    Case("", "spkrec init out/a"),
    Case(MANY, "spkrec validate-data --check-audio=false many"),
    Case(
        f"{CLIPS}, with their headers",
        "spkrec validate-data clips",
        "wav-to-duration scp:clips/wav.scp ark:out/a",
    ),
    Case(MANY, "cp -R many out/a && spkrec fix-data out/a"),
    Case(MANY, "cp -R many out/a && spkrec split-data out/a 10"),
    Case(MANY, "spkrec subset-data --per-speaker=20 many out/a"),
    Case(f"{MANY} and {CLIPS}", "spkrec combine-data many clips out/a"),
    Case(CLIPS, "spkrec augment-audio --augment=reverb,eq,noise clips out/a"),
    Case(MANY, "spkrec hold-out many out/a"),
    Case(MANY, "spkrec prepare-training many out/a"),
    Case("the corpus", "spkrec prepare-custom corpus out/a"),
    *(
        Case("300 speakers", f"spkrec prepare-{name} {name} out/a")
        for name in ("timit", "librispeech", "voxceleb")
    ),
    Case("183 speakers", "spkrec prepare-apollo apollo out/a"),
    Case(
        "1,200 FLAC clips, from this machine",
        "spkrec download-librispeech --url=$MIRROR --checksums=mirror/md5sum.txt dev-clean out/a",
    ),
    Case("110 voices", "spkrec make-demo-corpus out/a", tiny_options="--train-speakers=2 --test-speakers=2"),
]

MODELS = [
    Case(
        "10 iterations on 76,800 frames",
        "spkrec train-ubm --num-components={components} --sample-iterations=10 --iterations=0"
        " scp:feats/scp out/a",
        "gmm-global-init-from-feats --num-threads=1 --num-gauss={components} --num-frames=76800"
        " --num-iters=10 scp:feats/scp out/a",
    ),
    Case(
        CLIPS,
        "spkrec compute-posteriors ubm.mdl scp:feats/scp ark:/dev/null",
        "gmm-global-get-post --n=20 --min-post=0.025 kaldi.ubm scp:feats/scp ark:/dev/null",
        lambda frames, components, **_: 2 * frames * components * 121,
    ),
    Case(
        CLIPS,
        "spkrec compute-stats ubm.mdl scp:feats/scp ark:out/a",
        "gmm-global-acc-stats --update-flags=mw kaldi.ubm scp:feats/scp out/a",
        lambda frames, components, **_: 2 * frames * components * (121 + 61),
    ),
    Case(
        f"one iteration on {CLIPS}",
        "spkrec train-ivector-extractor --rank={rank} --iterations=1 ubm.mdl scp:stats/scp out/a",
        "ivector-extractor-acc-stats --compute-auxf=false --update-variances=false kaldi.ie scp:feats/scp"
        " ark,s,cs:kaldi.post out/sums && ivector-extractor-est kaldi.ie out/sums out/a",
        lambda clips, components, rank, **_: clips * (2 * components * rank * (rank + 120) + rank**3),
    ),
    Case(
        CLIPS,
        "spkrec extract-ivectors ie.mdl scp:stats/scp ark:out/a",
        "ivector-extract --compute-objf-change=false kaldi.ie scp:feats/scp ark,s,cs:kaldi.post ark:out/a",
        lambda clips, components, rank, **_: clips * (components * rank * (rank + 120) + rank**3 / 3),
    ),
    Case(CLIPS, "spkrec compute-supervectors ubm.mdl scp:stats/scp ark:/dev/null"),
    Case(
        f"one iteration on {CLIPS}",
        "spkrec train-supervector-pca --rank={rank} --iterations=1 ubm.mdl scp:stats/scp out/a",
        operations=lambda clips, components, rank, **_: 4 * clips * components * 184 * (rank + 50),
    ),
    Case(
        CLIPS,
        "spkrec extract-supervectors pca.mdl scp:stats/scp ark:out/a",
        operations=lambda clips, components, rank, **_: 2 * clips * components * 184 * rank,
    ),
    Case(
        CLIPS,
        "spkrec extract-mean-supervectors ubm.mdl scp:feats/scp ark:out/a",
        operations=lambda frames, components, **_: 2 * frames * components * (121 + 61),
    ),
    Case(
        f"half an epoch of the small network on {CLIPS}",
        "spkrec train-xvector --epochs=0.5 scp:feats/scp clips/utt2spk out/a",
    ),
    Case(f"half an epoch on {CLIPS}", "spkrec train-vae --epochs=0.5 scp:feats/scp clips/utt2spk out/a"),
    Case(f"half an epoch on {CLIPS}", "spkrec train-clstm --epochs=0.5 scp:feats/scp clips/utt2spk out/a"),
    Case("100 steps, 200 clips", "spkrec train-uai --steps=100 net.mdl scp:some.scp some.utt2spk out/a"),
    Case(
        "the published network, 200 clips",
        "spkrec extract-xvectors net.mdl scp:some.scp ark:out/a",
        "nnet3-xvector-compute --use-gpu=no --min-chunk-size=25 kaldi.net scp:some.scp ark:out/a",
        lambda frames, clips, **_: 2 * frames * 200 / clips * 2.757e6,
    ),
    Case(CLIPS, "spkrec enroll-gmms ubm.mdl scp:stats/scp clips/utt2spk out/a"),
    Case("400 clips, 500 speakers", "spkrec score-gmms --shard=1/10 gmms.mdl scp:feats/scp ark:out/a"),
    Case(CLIPS, "spkrec make-lookup-table ark:mfcc.ark clips/utt2spk ark:out/a"),
    Case(
        "PLDA, 5,000 speakers",
        f"spkrec train-backend {TRAIN} out/a",
        "ivector-compute-plda ark:vectors/train/spk2utt"
        " 'ark:ivector-normalize-length scp:vectors/train.scp ark:- |' out/a",
    ),
    Case(
        "LDA, 5,000 speakers",
        f"spkrec train-backend --method=cosine --transform=lda --lda-dim={{dimensions}} {TRAIN} out/a",
        "ivector-compute-lda --dim={dimensions} scp:vectors/train.scp ark:vectors/train/utt2spk out/a",
    ),
    Case(
        "50,000 vectors",
        "spkrec transform-vectors plda.mdl scp:vectors/train.scp ark:out/a",
        "transform-vec kaldi.lda scp:vectors/train.scp ark:- | ivector-normalize-length ark:- ark:out/a",
    ),
    Case("1,000 speakers", f"spkrec train-ldrl {LDRL} vectors/enroll/utt2spk out/a"),
    Case("1,000 speakers, 3 settings", f"spkrec search-ldrl {LDRL} {CLOSED_SET} out/a ridge=0.5,1,2"),
    Case("50,000 vectors", "spkrec encode-ldrl ldrl.mdl scp:vectors/train.scp ark:out/a"),
]

PAIRS, TRIALS = "5,000 tests, 1,000 speakers", "5 million trials"
VECTORS = f"{ENROLLED} scp:vectors/test.scp"
SCORING = f"plda.mdl {VECTORS}"
SCORES = [
    Case(TRIALS, f"spkrec score-trials {SCORING} trials/all out/a", kaldi_scores("trials/all")),
    Case("25,000 trials", f"spkrec score-trials {SCORING} trials/few out/a", kaldi_scores("trials/few")),
    Case(PAIRS, f"spkrec score-speakers {SCORING} ark:out/a"),
    Case("the same, with adaptive S-norm", f"spkrec score-speakers asnorm.mdl {VECTORS} ark:out/a"),
    Case(
        TRIALS,
        "spkrec evaluate trials/all scores.txt",
        "paste -d' ' scores.txt trials/all | cut -d' ' -f3,6 | compute-eer -",
    ),
    Case(TRIALS, "spkrec pick-trials vectors/enroll/utt2spk ark:plda.ark trials/all out/a"),
    Case(TRIALS, "spkrec train-calibration trials/all scores.txt out/a"),
    Case(TRIALS, "spkrec apply-calibration calibration.mdl trials/all scores.txt out/a"),
    Case(PAIRS, "spkrec calibrate-speakers calibration.mdl ark:plda.ark ark:out/a"),
    Case(TRIALS, "spkrec measure-verification trials/all vectors/test/utt2spk out/a a/plda=scores.txt"),
    Case(PAIRS, f"spkrec measure-identification {CLOSED_SET} out/a a/plda=ark:plda.ark"),
    Case(PAIRS, f"spkrec measure-draws {CLOSED_SET} out/a a/plda=ark:plda.ark"),
    Case(PAIRS, f"spkrec fuse-speakers {CLOSED_SET} ark:plda.ark ark:cosine.ark ark:out/a"),
    Case(PAIRS, "spkrec rank-speakers vectors/enroll/utt2spk ark:plda.ark out/a"),
    Case(PAIRS, f"spkrec score-commonest {CLOSED_SET} ark:out/a"),
    Case("both protocols", "spkrec report all.json trials.json out/a"),
]

BRANCH, RECORDING = "trained/exp/rcc", "ten minutes at 44.1 kHz in stereo"
SYSTEM = [
    Case(
        "one of `best`'s five",
        f"spkrec pack-branch {BRANCH}/ubm.mdl {BRANCH}/*/backend.mdl out/a",
    ),
    Case("`best`", "spkrec pack-system trained/exp/calibration.mdl trained/exp/*/*/branch.mdl out/a"),
    Case(
        "769 tests",
        "spkrec measure-answers trained/exp/calibration.mdl trained/data/{enroll,test} out/a"
        " a/b=scp:trained/exp/speakers.scp",
    ),
    Case("`best`, twice", "spkrec compare-runs trained trained"),
    Case(RECORDING, "cp -R crowd out/a && spkrec enroll --force out/a Bob stereo/0.wav"),
    Case("769 clips", "cp -R trained/exp/system out/a && spkrec enroll-speakers out/a corpus/test"),
    Case("the FLAC clips' speakers", "cp -R trained/exp/system out/a && spkrec recalibrate out/a flac"),
    Case("the default network", "spkrec create out/a"),
    Case("two clips, by the default network", 'spkrec compare $(find flac -name "*.flac" | head -2)'),
    Case("1,200 FLAC clips, by the default network", "spkrec embed flac out/a.npz"),
    Case("1,200 FLAC clips, 500 speakers", "spkrec identify crowd flac"),
    Case(f"{RECORDING}, by 5 s", "spkrec identify --window=5 crowd stereo/0.wav"),
    Case(RECORDING, "spkrec verify crowd Ann stereo/0.wav"),
    Case("500 speakers", "spkrec list-speakers crowd"),
    Case("500 speakers", "cp -R crowd out/a && spkrec remove-speaker out/a Ann"),
]

TALK, WINDOWS = "one recording of ten minutes", "talk.windows scp:talk.vectors/scp"
DIARIZATION = [
    Case(RECORDING, "spkrec diarize stereo/0.wav"),
    Case("1,200 FLAC clips", "spkrec cluster flac"),
    Case("5,000 vectors", "spkrec cluster-vectors scp:vectors/test.scp out/a"),
    Case(TALK, "spkrec prepare-conversations talk out/a"),
    Case(TALK, "spkrec make-windows scp:talk/wav.scp out/a"),
    Case(TALK, f"spkrec make-turns {WINDOWS} out/a"),
    Case(TALK, "spkrec evaluate-turns talk.rttm talk.rttm"),
    Case(TALK, "spkrec report-turns --reference=talk.rttm talk.rttm out/a"),
]


def recipe(title, name, options, tiny_options=""):
    return Case(title, f"egs/{name}/run.sh --work=out/a {options}", tiny_options=tiny_options)


SMALL = "--num-components=8 --rank=10"
RECIPES = [
    recipe("110 synthetic voices", "demo", "", SMALL),
    *(
        recipe(f"the corpus, `--preset={preset}`", "custom", f"--preset={preset} --corpus corpus", SMALL)
        for preset in ("ivector", "best")
    ),
    *(
        recipe("300 speakers, `--preset=ivector`", name, f"--preset=ivector --corpus {name}", SMALL)
        for name in ("librispeech", "voxceleb")
    ),
    recipe(
        "300 speakers, MFCCs alone",
        "ntimit",
        "--corpus timit --features=mfcc",
        f"{SMALL} --draws=20",
    ),
    recipe(
        "120 speakers", "timit", "--corpus timit --protocols=timit120", "--components-120=8 --rank-120=10"
    ),
    recipe("183 speakers", "apollo", "--corpus apollo", SMALL),
    recipe(TALK, "diarization", "--corpus talk"),
]

SECTIONS = {
    "features": FEATURES,
    "tables": TABLES,
    "data": DATA,
    "models": MODELS,
    "scores": SCORES,
    "system": SYSTEM,
    "diarization": DIARIZATION,
    "recipes": RECIPES,
}
