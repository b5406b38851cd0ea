"""Windows, voices, turns and groups, on embeddings drawn from a model whose speakers are known."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist

from spkrec.diarization import voices
from spkrec.diarization.grouping import MOST_RECORDINGS, group_by_voice, silhouette
from spkrec.diarization.linkage import average_linkage, cut, directions
from spkrec.diarization.resegmentation import find_turns, viterbi
from spkrec.diarization.settings import DiarizationSettings, GroupingSettings
from spkrec.diarization.turns import Turn, talking_time
from spkrec.diarization.windows import joined, own_seconds, sliding_windows, speech_regions
from spkrec.errors import SpkrecError
from spkrec.evaluation.diarization_error import diarization_errors

SIZE = 192
DEFAULTS = DiarizationSettings()


def draw(random, count):
    return directions(random.normal(size=(count, SIZE)))


def embedded(reference, seed=0):
    """A window is its speakers' voices, by their shares of it, and as much noise again."""
    random = np.random.default_rng(seed)
    names = sorted(talking_time(reference))
    voice_of = dict(zip(names, draw(random, len(names)), strict=True))
    windows = sliding_windows(joined(np.array([turn[:2] for turn in sorted(reference)]), 0.15))
    mixed = sum(
        (windows[:, 1].clip(start, end) - windows[:, 0].clip(start, end))[:, None] * voice_of[speaker]
        for start, end, speaker in reference
    )
    return windows, directions(mixed) + 0.9 * draw(random, len(windows))


def conversation(speakers, turns, seed=0):
    """In rotation, with no pause at every second change."""
    ends = np.cumsum(np.random.default_rng(seed).uniform(3, 7, turns + 1))
    return [
        Turn(start + index % 2, end, f"voice{index % speakers}")
        for index, (start, end) in enumerate(pairwise(ends))
    ]


@pytest.mark.parametrize("speakers", [1, 2, 5, 12])
def test_speakers_are_counted_and_changes_placed_finer_than_the_windows(speakers):
    reference = conversation(speakers, 40)
    turns = find_turns(*embedded(reference), DiarizationSettings(overlap=False))
    errors, _ = diarization_errors(reference, turns, collar=0.25)
    assert list(talking_time(turns)) == [f"speaker{number + 1}" for number in range(speakers)]
    assert errors.rates()["der"] < 0.5


def test_overlap_gets_its_second_speaker_and_makes_no_third():
    reference = [Turn(0, 30, "ann"), Turn(20, 50, "bob")]
    both = find_turns(*embedded(reference), DEFAULTS)
    assert [turn.speaker for turn in both] == ["speaker1", "speaker2"]
    np.testing.assert_allclose([turn[:2] for turn in both], [(0, 30), (20, 50)], atol=0.5)
    single = find_turns(*embedded(reference), DiarizationSettings(overlap=False))
    assert diarization_errors(reference, single, 0)[0].missed > 7


def test_blocks_of_a_long_recording_agree_on_who_is_who(monkeypatch):
    reference = conversation(4, 60)
    reference.append(Turn(400, 410, "latecomer"))
    whole = find_turns(*embedded(reference), DEFAULTS)
    monkeypatch.setattr(voices, "_BLOCK_WINDOWS", 50)
    in_blocks = find_turns(*embedded(reference), DEFAULTS)
    assert len(talking_time(in_blocks)) == 5
    assert diarization_errors(whole, in_blocks, 0)[0].rates()["der"] < 1
    assert len(talking_time(find_turns(*embedded(reference), DiarizationSettings(num_speakers=7)))) == 7


@pytest.mark.parametrize(
    ("known", "found"),
    [({"num_speakers": 1}, 1), ({"num_speakers": 6}, 6), ({"max_speakers": 2}, 2), ({"min_speakers": 2}, 3)],
)
def test_what_the_user_knows_is_obeyed(known, found):
    turns = find_turns(*embedded(conversation(3, 15)), DiarizationSettings(**known))
    assert len(talking_time(turns)) == found
    clips = np.repeat(draw(np.random.default_rng(0), 3), 5, axis=0)
    assert len(set(group_by_voice(clips, GroupingSettings(**known)))) == found


@pytest.mark.parametrize(
    "known",
    [{"num_speakers": 0}, {"num_speakers": 2, "max_speakers": 3}, {"min_speakers": 3, "max_speakers": 2}],
)
def test_impossible_counts_are_refused(known):
    with pytest.raises(SpkrecError, match="_speakers"):
        DiarizationSettings(**known)


@given(st.lists(st.tuples(st.integers(1, 60), st.integers(1, 150)), max_size=8), st.integers(1, 4))
def test_turns_cover_the_speech_and_no_speaker_overlaps_themselves(stretches, least):
    steps = [value for pause, talk in stretches for value in [0.0] * pause + [1.0] * talk]
    regions = speech_regions(np.array([*steps, 0.0]), 0.032 * len(steps))
    windows = sliding_windows(regions)
    np.testing.assert_allclose(joined(windows, 0.005), regions, atol=0.0101)
    embeddings = draw(np.random.default_rng(len(steps)), len(windows))
    turns = find_turns(windows, embeddings, DiarizationSettings(min_speakers=least))
    assert (
        diarization_errors([Turn(*window, "") for window in joined(windows, 0.005)], turns, 0)[0].missed
        < 1e-6
    )
    assert len(talking_time(turns)) >= min(least, len(windows))
    for speaker in talking_time(turns):
        times = [time for turn in turns if turn.speaker == speaker for time in turn[:2]]
        assert (np.diff(times) > 0).all()
    if len(windows):
        assert own_seconds(windows).sum() == pytest.approx(np.diff(joined(windows, 0)).sum())


def test_sparse_doubtful_notes_are_no_speech_but_a_doubtful_short_clip_is():
    note, rest = [0.8] * 15, [0.0] * 500
    assert not len(speech_regions(np.array(note + rest), 17))
    assert len(speech_regions(np.array(note + rest[:15]), 1)) == 1
    assert len(speech_regions(np.array(note + rest + [0.99] * 15), 17)) == 2


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_finds_the_best_of_all_paths(seed):
    scores = np.random.default_rng(seed).normal(size=(6, 3))
    best = max(
        product(range(3), repeat=6),
        key=lambda path: scores[range(6), path].sum() - 0.8 * np.count_nonzero(np.diff(path)),
    )
    assert tuple(viterbi(scores, 0.8)) == best


def test_linkage_and_silhouette_follow_their_definitions():
    vectors = draw(np.random.default_rng(0), 300)
    tree = average_linkage(vectors)
    np.testing.assert_allclose(tree, linkage(vectors, "average", "cosine"), atol=1e-9)
    assert [len(set(cut(tree, count))) for count in (1, 7, 300, 400)] == [1, 7, 300, 300]
    labels, distances = np.arange(300) % 3, cdist(vectors, vectors, "cosine")
    sums = distances @ np.eye(3)[labels]
    own, other = sums[range(300), labels] / 99, (sums / 100 + 9 * np.eye(3)[labels]).min(axis=1)
    assert silhouette(vectors, labels) == pytest.approx(np.mean((other - own) / np.maximum(own, other)))


@pytest.mark.parametrize(("channel", "noise"), [(0, 0.7), (0, 1.15), (1.3, 0.8)])
@pytest.mark.parametrize("speakers", [1, 12])
def test_one_default_groups_loose_voices_and_voices_that_share_a_channel(channel, noise, speakers):
    """Cosines are 0.43 within a loose voice, and 0.5 between voices in the channel."""
    random = np.random.default_rng(0)
    truth = np.arange(8 * speakers) % speakers
    clips = draw(random, speakers)[truth] + channel * draw(random, 1) + noise * draw(random, len(truth))
    assert group_by_voice(clips, GroupingSettings()) == [f"speaker{label + 1}" for label in truth]


def test_many_loose_voices_do_not_fall_apart_into_single_clips():
    """Cosines are 0.42 within a voice, and 0.22 between voices."""
    random, truth = np.random.default_rng(0), np.arange(400) % 40
    clips = 0.45 * draw(random, 40)[truth] + 0.47 * draw(random, 1) + 0.76 * draw(random, 400)
    assert len(set(group_by_voice(clips, GroupingSettings()))) == 40


def test_groups_of_one_a_fixed_cosine_and_the_limits():
    clips = draw(np.random.default_rng(0), 5)
    assert len(set(group_by_voice(clips, GroupingSettings()))) == 5
    assert len(set(group_by_voice(clips, GroupingSettings(min_cosine=-1)))) == 1
    assert group_by_voice(clips[:1], GroupingSettings()) == ["speaker1"]
    with pytest.raises(SpkrecError, match="5 recordings cannot be of 6 speakers"):
        group_by_voice(clips, GroupingSettings(num_speakers=6))
    with pytest.raises(SpkrecError, match="too many"):
        group_by_voice(np.ones((MOST_RECORDINGS + 1, 2)), GroupingSettings())
