"""Which of a training set's utterances fit the models, and which calibrate them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from random import Random

import numpy as np

from spkrec.backends.back_end import ENOUGH_SPEAKERS
from spkrec.corpora.splitting import ONE_TO_CUT, cut_if_few, sessions_by_speaker
from spkrec.errors import require
from spkrec.io.datadir import DataDir
from spkrec.numerics.arrays import positions, spread
from spkrec.scoring.trials import Trials
from spkrec.settings import Settings, setting

_LEAST_HELD_OUT, _LEAST_CROSSING, _WANTED_HELD_OUT = 2, 4, 20
# With fewer speakers left than this, the UBM cannot spare the calibration's.
_PLENTY = 40
_MOST_SESSIONS, _TESTS_PER_SESSION, _ENROLLED_PER_SESSION = 4, 12, 8
_UTTERANCES_PER_TURN = 4
_FEW_FOR_STRANGERS = 6


@dataclass(frozen=True)
class PlanSettings(Settings):
    calibration_speakers: int = setting(60, "most speakers to hold out; never over half", low=2, high=1000)
    hold_out_mode: str = setting(
        "all-models",
        "what they are held out of, if plenty of speakers remain",
        choices=("all-models", "back-ends"),
    )
    max_utterances: int = setting(0, "train on no more than this, shared among speakers; 0 for all", low=0)
    seed: int = setting(0, "for choosing the speakers", low=0)


@dataclass(frozen=True)
class Plan:
    extractor_set: DataDir  # trains the UBM and extractors
    # Its part without the calibration's speakers, for the back ends that score their trials.
    calibration_backend_set: DataDir
    backend_set: DataDir  # one of those two, for the system's back ends
    calibration: DataDir
    enrollment: dict[str, str]  # some of the calibration's utterances, with their models
    trials: Trials
    notes: list[str]


def _sampled(data: DataDir, most: int, seed: int) -> DataDir:
    """Speakers take turns, each going round their sessions, so that no one dominates."""
    if not 0 < most < len(data.speaker_of):
        return data
    speakers = list(sessions_by_speaker(data).values())
    Random(seed).shuffle(speakers)
    turns = [
        (index // _UTTERANCES_PER_TURN, key)
        for sessions in speakers
        for index, key in enumerate(filter(None, chain.from_iterable(zip_longest(*sessions))))
    ]
    return data.subset([key for _, key in sorted(turns, key=lambda turn: turn[0])[:most]])


def _without(data: DataDir, speakers: Iterable[str]) -> DataDir:
    held = set(speakers)
    return data.subset([key for key, speaker in data.speaker_of.items() if speaker not in held])


def _choose(
    data: DataDir, settings: PlanSettings, enrolled: Collection[str]
) -> tuple[dict[str, list[list[str]]], bool, bool]:
    """The speakers to calibrate on, with their sessions; whether each has several; whether held out."""
    everyone = sessions_by_speaker(data)
    crossing = [name for name, sessions in everyone.items() if len(sessions) > 1]
    crosses = len(crossing) >= min(_LEAST_CROSSING, len(everyone))
    able = crossing if crosses else [name for name, parts in everyone.items() if sum(map(len, parts)) > 1]
    require(
        len(able) > 1, "training needs at least two speakers who have two utterances each, or " + ONE_TO_CUT
    )
    most = min(settings.calibration_speakers, len(everyone) // 2, max(_WANTED_HELD_OUT, len(everyone) // 4))
    most = min(most, len(able))
    # A back end of few speakers scores them far below others, so the enrolled must be all in or all out.
    is_apart = most >= _LEAST_HELD_OUT and (
        len(everyone) - most >= ENOUGH_SPEAKERS or everyone.keys().isdisjoint(enrolled)
    )
    chosen = Random(settings.seed).sample(
        able, most if is_apart else min(len(able), settings.calibration_speakers)
    )
    return {name: everyone[name] for name in sorted(chosen)}, crosses, is_apart


def _trials(speakers: dict[str, list[list[str]]], crosses: bool) -> tuple[dict[str, str], Trials]:
    """Each part of a speaker's utterances makes a model, which meets all tests but that part's own."""
    enrollment: dict[str, str] = {}
    parts: dict[str, str] = {}
    owners = {}
    for name, sessions in speakers.items():
        if not crosses:
            keys = list(chain.from_iterable(sessions))
            sessions = [keys[: len(keys) // 2], keys[len(keys) // 2 :]]
        for index, keys in enumerate(sorted(sessions, key=len, reverse=True)[:_MOST_SESSIONS]):
            model, tests = f"{name}@{index}", spread(keys, _TESTS_PER_SESSION)
            owners[model] = name
            parts |= dict.fromkeys(tests, model)
            enrollment |= dict.fromkeys(spread(tests, _ENROLLED_PER_SESSION), model)
    pairs = Trials.all_pairs(list(owners), parts)
    speaker = positions(list(owners.values()), list(speakers))
    own_part = positions(list(parts.values()), pairs.models)
    same = replace(pairs, target=speaker[pairs.model] == speaker[own_part[pairs.test]])
    return enrollment, same[np.flatnonzero(~pairs.target)]


def plan_training(data: DataDir, settings: PlanSettings, enrolled: Collection[str] = ()) -> Plan:
    """`enrolled` names the speakers whom the system is meant for."""
    data, notes = cut_if_few(data)
    everyone, (held, crosses, is_apart) = set(data.speaker_of.values()), _choose(data, settings, enrolled)
    enrollment, trials = _trials(held, crosses)
    left = len(everyone) - len(held) if is_apart else 0
    calibration_backend_set = _sampled(
        _without(data, held) if is_apart else data, settings.max_utterances, settings.seed
    )
    if settings.hold_out_mode == "all-models" and left >= _PLENTY:
        extractor_set, how = calibration_backend_set, "held out of training"
    else:
        extractor_set = _sampled(data, settings.max_utterances, settings.seed)
        if extractor_set is not data:
            extractor_set = data.subset(
                {*extractor_set.speaker_of, *calibration_backend_set.speaker_of, *trials.tests}
            )
        how = "held out of the back ends only"
        how = how if is_apart else "which also train the system, as there are too few to hold any out"
    notes.append(
        f"Calibration is fitted on {len(held)} of the {len(everyone)} training speakers, {how}. "
        + (
            "Its targets cross sessions."
            if crosses
            else "Too few have two known sessions, so its targets could not cross them: on another day or "
            "microphone, expect more speakers to be refused."
        )
        + (" With so few speakers, the likelihood ratios are rough." if len(held) < _WANTED_HELD_OUT else "")
    )
    if not is_apart:
        notes.append(
            "Real strangers may get a name more often than the report estimates"
            + (", and with so few speakers very often." if len(everyone) < _FEW_FOR_STRANGERS else ".")
        )
    if len(calibration_backend_set.speaker_of) == settings.max_utterances:
        notes.append(
            f"The models train on {len(extractor_set.speaker_of)} of {len(data.speaker_of)} utterances."
        )
    # A back end of a few speakers changes too much with a few more for its calibration to carry over.
    backend_set = extractor_set if left >= ENOUGH_SPEAKERS else calibration_backend_set
    return Plan(
        extractor_set,
        calibration_backend_set,
        backend_set,
        data.subset(trials.tests),
        enrollment,
        trials,
        notes,
    )
