from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spkrec.corpora.splitting import cut_if_few, split_for_testing
from spkrec.corpora.training_plan import PlanSettings, plan_training
from spkrec.errors import SpkrecError
from spkrec.io.datadir import DataDir, validate

SPEAKERS = st.lists(st.lists(st.integers(2, 9), min_size=1, max_size=3), min_size=2, max_size=70)


def corpus(speakers, seconds=3):
    """From each speaker's utterances per session. A key is SPEAKER/SESSION/NUMBER."""
    keys = [
        f"{speaker}/{session}/{number}"
        for speaker, sessions in enumerate(speakers)
        for session, count in enumerate(sessions)
        for number in range(count)
    ]
    values = {
        "wav.scp": str,
        "utt2spk": lambda key: key.split("/")[0],
        "utt2session": lambda key: key.split("/")[1],
        "utt2dur": lambda key: str(seconds),
    }
    return DataDir({name: {key: value(key) for key in keys} for name, value in values.items()})


@given(SPEAKERS, st.sampled_from(["all-models", "back-ends"]), st.sampled_from([0, 150]))
def test_calibration_is_on_other_speakers_and_its_targets_cross_sessions(speakers, hold_out_mode, most):
    plan = plan_training(corpus(speakers), PlanSettings(hold_out_mode=hold_out_mode, max_utterances=most))
    held, trials, notes = set(plan.calibration.speaker_of.values()), plan.trials, " ".join(plan.notes)
    assert (
        held.isdisjoint(plan.calibration_backend_set.speaker_of.values())
        == (len(speakers) > 3)
        != ("too few to hold" in notes)
    )
    assert held.isdisjoint(plan.extractor_set.speaker_of.values()) == ("held out of training" in notes)
    assert (
        plan.calibration_backend_set.speaker_of.keys()
        <= plan.backend_set.speaker_of.keys()
        <= plan.extractor_set.speaker_of.keys()
    )
    assert len(plan.calibration_backend_set.speaker_of) <= (most or 1e9)
    tests = set(trials.tests)
    assert tests.isdisjoint(plan.extractor_set.speaker_of) or tests <= plan.extractor_set.speaker_of.keys()
    crosses = sum(len(sessions) > 1 for sessions in speakers) >= min(4, len(speakers))
    assert crosses != ("could not cross" in notes) and trials.target.any() and not trials.target.all()
    enrolled = {model: key.split("/") for key, model in plan.enrollment.items()}
    for model, test, target in zip(trials.model, trials.test, trials.target, strict=True):
        own, other = enrolled[trials.models[model]], trials.tests[test].split("/")
        assert target == (own[0] == other[0]) and not (crosses and own[:2] == other[:2])
        assert plan.enrollment.get(trials.tests[test]) != trials.models[model]


def test_few_speakers_are_not_parted_if_they_are_the_enrolled():
    for count, is_parted in ((10, False), (60, True)):
        data = corpus([[8]] * count)
        assert (
            plan_training(data, PlanSettings(), {"0"}).calibration_backend_set.speaker_of != data.speaker_of
        ) == is_parted


def test_a_sample_is_shared_among_speakers():
    plan = plan_training(corpus([[500]] * 10 + [[8]] * 90), PlanSettings(max_utterances=600))
    assert set(Counter(plan.extractor_set.speaker_of.values()).values()) == {8}


@given(SPEAKERS)
def test_a_split_loses_nothing_and_crosses_sessions_where_it_can(speakers):
    data = corpus(speakers)
    train, test, _ = split_for_testing(data)
    assert sorted([*train.speaker_of, *test.speaker_of]) == sorted(data.speaker_of)
    assert set(train.speaker_of.values()) == set(test.speaker_of.values())
    shared = {key.rpartition("/")[0] for key in train.speaker_of} & {
        key.rpartition("/")[0] for key in test.speaker_of
    }
    assert shared == {f"{speaker}/0" for speaker, sessions in enumerate(speakers) if len(sessions) == 1}


def test_a_file_of_no_length_stays_whole_beside_cut_ones():
    data = corpus([[1]] * 3, 20)
    data.files["utt2dur"]["0/0/0"] = "0.000"
    pieces, _ = cut_if_few(data)
    validate(pieces, "pieces")
    assert pieces.files["segments"]["0/0/0"] == "0/0/0 0.000 -1.000"


def test_long_recordings_are_cut_only_where_speakers_have_few():
    assert not cut_if_few(corpus([[5]] * 3, 60))[1]
    pieces, _ = cut_if_few(corpus([[1]] * 3, 20))
    validate(pieces, "pieces")
    assert [pieces.files["segments"][f"1/0/0#0{index}"] for index in (0, 4)] == [
        "1/0/0 0.000 4.000",
        "1/0/0 16.000 20.000",
    ]
    with pytest.raises(SpkrecError, match="nothing can be kept for testing"):
        split_for_testing(corpus([[1]] * 3))
