"""The open-set decision, on LLRs drawn from normal distributions whose lift and spread are known."""

import numpy as np
import pytest

from spkrec.scoring.open_set import (
    USUAL_STRANGERS,
    Team,
    default_threshold,
    discounted_llrs,
    find_discount,
    other_voice,
)

MEAN, DEVIATION = USUAL_STRANGERS.mean, USUAL_STRANGERS.deviation


def strangers(enrolled, lift=0.0, spread=1.0, tests=1000):
    return np.random.default_rng(0).normal(MEAN + lift, DEVIATION * spread, (tests, enrolled))


def named(llrs):
    return discounted_llrs(llrs, USUAL_STRANGERS).max(axis=1) >= default_threshold(llrs.shape[1])


@pytest.mark.parametrize("enrolled", [12, 50, 1000])
@pytest.mark.parametrize(("lift", "spread"), [(0, 1), (5, 1.3), (17, 1.8), (40, 2.2), (2, 1.6)])
def test_strangers_stay_unknown_in_a_shared_channel_and_speakers_are_still_named(enrolled, lift, spread):
    llrs = strangers(enrolled, lift, spread)
    assert named(llrs).mean() < (0.2 if lift == 2 else 0.1)
    llrs[:, 0] = MEAN + lift + 8 * DEVIATION * spread
    assert named(llrs).mean() > 0.85


def test_a_few_who_share_a_room_among_many_who_do_not():
    llrs = strangers(1000)
    llrs[:, :12] += 17
    assert (llrs.max(axis=1) > default_threshold(1000)).mean() > 0.99 and named(llrs).mean() < 0.1


@pytest.mark.parametrize("enrolled", [2, 3, 12])
def test_one_person_under_two_names_is_still_named(enrolled):
    llrs = strangers(enrolled)
    llrs[:, :2] = 12, 11
    assert named(llrs).mean() > 0.9


@pytest.mark.parametrize("enrolled", [1, 2, 3, 7, 12, 100])
def test_a_discount_keeps_the_order_and_raises_nothing(enrolled):
    llrs = 5 * strangers(enrolled, 8, tests=50)
    discounted = find_discount(llrs, USUAL_STRANGERS, llrs[:, 0]).apply(llrs)
    assert (discounted <= llrs).all() and (discounted.argsort() == llrs.argsort()).all()


def test_a_team_shows_who_attracts_every_test():
    attraction = np.r_[16.0, np.zeros(11)]
    team = Team.from_llrs(MEAN + 10 + attraction + attraction[:, None] + strangers(12, tests=12) - MEAN)
    assert team.offsets.argmax() == 0
    llrs = strangers(12, 8) + attraction / 2
    with_team = find_discount(llrs, USUAL_STRANGERS, team=team).apply(llrs).max(axis=1) >= default_threshold(
        12
    )
    assert with_team.mean() < min(0.03, named(llrs).mean() / 3)


def test_decoys_stand_in_for_rivals():
    llrs = np.array([[12.0], [12.0]])
    plain, shared = find_discount(llrs, USUAL_STRANGERS, np.array([MEAN, 8])).apply(llrs)[:, 0]
    assert plain == 12 and shared < 0


def test_what_is_lost_stays_lost_and_changes_nothing_else():
    llrs = strangers(12, 10, tests=5)
    with_lost = np.pad(llrs, (1, 0), constant_values=-1e9)
    expected = np.pad(discounted_llrs(llrs, USUAL_STRANGERS), (1, 0), constant_values=-1e9)
    np.testing.assert_array_equal(discounted_llrs(with_lost, USUAL_STRANGERS), expected)


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        ([9, -7], True),
        ([9, 8, 11, -6], True),
        ([9] * 11 + [-7], False),
        ([3, -1, 4, 1], False),
        ([-7], False),
    ],
)
def test_another_voice_must_hold_a_good_part_of_the_recording(pieces, expected):
    assert (other_voice(np.array(pieces, float), USUAL_STRANGERS) is not None) == expected
