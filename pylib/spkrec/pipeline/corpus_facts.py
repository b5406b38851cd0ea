"""What a plan needs to know of the corpus: its sample rate, and how its speakers are shared out."""

import os
from contextlib import suppress
from dataclasses import dataclass

from spkrec.corpora.training_plan import PlanSettings, plan_training
from spkrec.corpora.training_sets import write_training_sets
from spkrec.errors import SpkrecError, error_context
from spkrec.features.speech_check import LEAST_BANDWIDTH, TELEPHONE_RATE, lacks_high_band
from spkrec.io.audio import AudioSettings, stored_rate
from spkrec.io.datadir import read_data
from spkrec.io.files import exists
from spkrec.io.recordings import Recording
from spkrec.io.samples import load_samples, middle_of
from spkrec.io.text import read_lines, read_map
from spkrec.log import say
from spkrec.numerics.arrays import spread
from spkrec.pipeline.options import RunOptions

_SAMPLED_RECORDINGS = 11
_WIDEBAND_RATE = 16000


@dataclass(frozen=True)
class CorpusFacts:
    """The defaults are those of a large corpus of wide-band speech, for a dry run before it is prepared."""

    sample_rate: int = _WIDEBAND_RATE
    has_sessions: bool = False
    trains_on_everything: bool = False
    extractor_hears_calibration: bool = False
    needs_calibration_backend: bool = False
    calibration_is_in_sample: bool = False
    protocols: tuple[str, ...] = ("all", "trials")


def _is_narrow(recording: Recording, channel: int) -> bool:
    # Computing its features will name any fault.
    with suppress(SpkrecError, OSError), recording.opened() as stream:
        samples = middle_of(load_samples(stream, _WIDEBAND_RATE, AudioSettings(channel)))
        is_slow = stored_rate(stream) < LEAST_BANDWIDTH * _WIDEBAND_RATE
        return is_slow or lacks_high_band(samples, _WIDEBAND_RATE)
    return False


def _chosen_rate(sources: dict[str, str], channel: int) -> int:
    """8000 if two of eleven recordings, evenly spread, have a telephone's bandwidth or near it."""
    sampled = spread(list(sources), _SAMPLED_RECORDINGS)
    narrow = sum(_is_narrow(Recording(key, sources[key], {}), channel) for key in sampled)
    rate = TELEPHONE_RATE if narrow and narrow >= min(2, len(sampled)) else _WIDEBAND_RATE
    if narrow:
        say(f"{narrow} of {len(sampled)} recordings are telephone audio; the system works at {rate} Hz.")
    return rate


def survey_corpus(options: RunOptions, folder: str, *, writing: bool) -> CorpusFacts:
    """From the prepared sets in the folder, to which the training sets are added."""
    train_folder, listed = os.path.join(folder, "train"), os.path.join(folder, "protocols")
    rate = None if options.sample_rate == "auto" else int(options.sample_rate)
    if not writing and not os.path.isdir(train_folder):
        return CorpusFacts(rate or _WIDEBAND_RATE)
    train = read_data(train_folder)
    settings = PlanSettings(
        calibration_speakers=options.calibration_speakers,
        hold_out_mode="all-models" if options.fuse else "back-ends",
        max_utterances=options.max_utterances,
        seed=options.seed,
    )
    enrolled = set(read_map(os.path.join(folder, options.enroll_set, "utt2spk"), 1).values())
    with error_context(train_folder):
        sets = plan_training(train, settings, enrolled)
    if writing:
        write_training_sets(sets, folder)
        for note in sets.notes:
            say(note)
    calibration = sets.calibration.speaker_of.keys()
    protocols = options.protocols.split()
    if not protocols:
        lines = read_lines(listed) if exists(listed) else ()
        protocols = [word for _, line in lines for word in line.split()] or list(CorpusFacts.protocols)
    return CorpusFacts(
        sample_rate=rate or _chosen_rate(train.files.get("wav.scp", {}), options.channel),
        has_sessions="utt2session" in sets.backend_set.files,
        trains_on_everything=sets.extractor_set.speaker_of == train.speaker_of,
        extractor_hears_calibration=calibration <= sets.extractor_set.speaker_of.keys(),
        needs_calibration_backend=sets.backend_set.speaker_of != sets.calibration_backend_set.speaker_of,
        calibration_is_in_sample=not calibration.isdisjoint(sets.calibration_backend_set.speaker_of),
        protocols=tuple(protocols),
    )
