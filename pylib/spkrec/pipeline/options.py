"""The options of the recipes that train a system. run.sh declares them from here."""

from dataclasses import dataclass, fields
from typing import Any

from spkrec.errors import SpkrecError, require
from spkrec.io.text import read_lines
from spkrec.settings import Settings, setting


@dataclass(frozen=True)
class SystemOptions(Settings):
    feature: str = setting("mfcc", "front ends, parted by commas: {front_ends}, or a .conf or .scp of yours")
    systems: str = setting("ivector_plda,ivector_cosine", "what to build on each: {systems}")
    fuse: bool = setting(False, "fuse them into exp/scores.txt and exp/system, rather than take the first")
    scores: str = setting("", "score files of your own, parted by commas, for the fusion and the report")
    network: str = setting("campplus", "the pretrained systems' network: this name, or an ONNX file")
    sample_rate: str = setting(
        "auto", "all audio is resampled to this; auto is 16000, or 8000 for telephones"
    )
    channel: int = setting(-1, "the channel to take, from 0; -1 averages them", low=-1)
    num_ceps: int = setting(20, "coefficients per frame of all but glomm and pitch, before deltas", low=1)
    feature_options: str = setting("", "more options for compute-features")
    augment: str = setting("", "also train on a copy with these effects; see spkrec augment-audio --help")
    max_utterances: int = setting(0, "most training utterances to use, shared among the speakers; 0 for all")
    calibration_speakers: int = setting(60, "most training speakers to calibrate on")
    train_subsample: int = setting(2, "train on every n-th frame; networks always take every frame", low=1)
    compress: bool = setting(
        False, "store the training features in a quarter of the space, with a little loss"
    )
    skip_unreadable: bool = setting(False, "count corrupt or missing audio as lost, rather than stop")
    max_lost: float = setting(0.1, "fail when more than this share of a set is silent, too short or skipped")
    num_components: int = setting(256, "Gaussians in the UBM, if there is enough audio", low=1)
    ubm_iterations: int = setting(2, "EM iterations over the corpus, after the UBM has grown on a sample")
    ubm_options: str = setting("", "more options for train-ubm")
    rank: int = setting(
        100, "size of i-vectors and reduced supervectors, if there are enough utterances", low=1
    )
    ivector_iterations: int = setting(
        1, "EM iterations over the corpus, after the extractor's start on a sample"
    )
    supervector_options: str = setting("", "more options for train-supervector-pca")
    xvector_options: str = setting("", "more options for train-xvector")
    backend_options: str = setting("", "more options for train-backend, for the systems with PLDA or NAP")
    score_norm: str = setting(
        "asnorm",
        "none, snorm or asnorm, with the training set as cohort",
        choices=("none", "snorm", "asnorm"),
    )
    cohort_top: int = setting(100, "closest cohort vectors that asnorm uses")

    def __post_init__(self) -> None:
        super().__post_init__()
        is_rate = self.sample_rate == "auto" or (self.sample_rate.isdecimal() and int(self.sample_rate) > 0)
        require(is_rate, f"--sample-rate is auto or a whole number of Hz, not '{self.sample_rate}'")


@dataclass(frozen=True)
class RunOptions(SystemOptions):
    """With those that the recipe itself declares."""

    preset: str = "ivector"
    seed: int = 0
    embeddings: str = ""
    # The set that is enrolled: `enroll`, or `train`.
    enroll_set: str = "enroll"
    protocols: str = ""


def read_settings(name: str) -> dict[str, str]:
    """The lines `name=value` in which a recipe records its options."""
    return dict(line.partition("=")[::2] for _, line in read_lines(name))


def run_options(settings: dict[str, str]) -> RunOptions:
    values: dict[str, object] = {}
    for item in fields(RunOptions):
        if (text := settings.get(item.name)) is None:
            continue
        kind: Any = type(item.default)
        try:
            values[item.name] = text == "true" if kind is bool else kind(text)
        except ValueError:
            raise SpkrecError(f"--{item.name.replace('_', '-')} needs a number, not '{text}'") from None
    values["score_norm"] = settings.get("score_norm", SystemOptions.score_norm).lower()
    return RunOptions(**values)  # type: ignore[arg-type]
