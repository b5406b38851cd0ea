"""Test audio that a system would also learn from, which makes its results too good."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from spkrec.errors import SpkrecError, require
from spkrec.io.copies import audio_identities, vector_identities
from spkrec.io.datadir import EMBEDDINGS, DataDir
from spkrec.io.segments import Segment
from spkrec.numerics.arrays import positions
from spkrec.scoring.trials import Trials

# Neighbouring segments are often padded into each other.
_SLACK_SECONDS = 0.5


class _Clip(NamedTuple):
    key: str
    speaker: str
    start: float
    end: float

    def repeats(self, other: "_Clip") -> bool:
        """In one recording. People talk at once, so another speaker's clip must cover half of this one."""
        shared = min(self.end, other.end) - max(self.start, other.start)
        if self.speaker == other.speaker:
            return shared > min(_SLACK_SECONDS, (self.end - self.start) / 2, (other.end - other.start) / 2)
        return shared >= (self.end - self.start) / 2


def _sources(data: DataDir) -> dict[str, str]:
    return data.files.get("wav.scp") or data.files[EMBEDDINGS]


def _clips(
    data: DataDir, identities: Mapping[str, Hashable], wanted: set[Hashable]
) -> dict[Hashable, list[_Clip]]:
    """The utterances of each wanted recording."""
    clips, sources, segments = defaultdict(list), _sources(data), data.files.get("segments")
    for key, speaker in data.speaker_of.items():
        identity = identities.get(sources.get(data.recording_of(key), ""))
        if identity in wanted:
            _, start, end = Segment.parse(segments[key]) if segments else Segment(key, 0, -1)
            if end < 0:
                end = start + (float(data.files.get("utt2dur", {}).get(key, 0)) or math.inf)
            clips[identity].append(_Clip(key, speaker, start, end))
    return clips


def _pairs(test: DataDir, other: DataDir, identities: Mapping[str, Hashable]) -> Iterator[tuple[str, str]]:
    """Each test with each utterance of the other set that holds its audio."""
    wanted = {identities[source] for source in _sources(test).values()}
    others = _clips(other, identities, wanted)
    for identity, tests in _clips(test, identities, set(others)).items():
        clips = others[identity]
        starts, ends = np.array([(clip.start, clip.end) for clip in clips]).T
        for clip in tests:
            near = (clips[row] for row in np.flatnonzero((starts < clip.end) & (ends > clip.start)))
            yield from ((clip.key, twin.key) for twin in near if clip.repeats(twin))


def _refusal(pairs: list[tuple[str, str]], name: str) -> str:
    (test, twin), count = min(pairs), len({test for test, _ in pairs})
    return (
        f"the test {test} is the same audio as {twin} in {name}, so the results would be too good "
        f"({count} {'test is' if count == 1 else 'tests are'} also in {name}); keep each in one set only"
    )


def _require_no_self_trial(pairs: list[tuple[str, str]], enroll: DataDir, trials: Trials) -> None:
    speakers = set(enroll.speaker_of.values())
    # A name that is both a speaker's and an utterance's means the speaker.
    banned = [(enroll.speaker_of[twin], test) for test, twin in pairs]
    banned += [(twin, test) for test, twin in pairs if twin not in speakers]
    models, tests = zip(*banned, strict=True)
    model, test = positions(models, trials.models).astype(np.int64), positions(tests, trials.tests)
    codes = (model * len(trials.tests) + test)[(model >= 0) & (test >= 0)]
    if len(rows := np.flatnonzero(np.isin(trials.pair_codes(), codes))):
        raise SpkrecError(
            f"the trial `{trials.name(rows[0])}` compares audio with itself, as its test is also in enroll, "
            f"so the results would be too good ({len(rows)} of {len(trials)} trials do)"
        )


def check_overlap(sets: Mapping[str, DataDir], trials: Trials | None, durations: Mapping[str, str]) -> bool:
    """Refuse tests that are in train or enroll. Tells whether enroll and test are one pool for the trials.

    `durations` are those measured of whole files, by path.
    """
    enroll, test = sets["enroll"], sets["test"]
    sources = dict.fromkeys(source for data in sets.values() for source in _sources(data).values())
    if "wav.scp" in test.files:
        identities = audio_identities(sources, _sources(test).values(), durations)
    else:
        identities = vector_identities(sources)
    if trained := list(_pairs(test, sets["train"], identities)):
        raise SpkrecError(_refusal(trained, "train"))
    if not (enrolled := list(_pairs(test, enroll, identities))):
        return False
    if trials is None:
        raise SpkrecError(_refusal(enrolled, "enroll"))
    _require_no_self_trial(enrolled, enroll, trials)
    pairs_utterances = set(trials.models) <= enroll.speaker_of.keys()
    is_pool = len({key for key, _ in enrolled}) > len(test.speaker_of) / 2
    require(pairs_utterances or is_pool, _refusal(enrolled, "enroll"))
    return True
