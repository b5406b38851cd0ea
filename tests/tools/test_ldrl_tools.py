import re
from pathlib import Path

import numpy as np
import pytest

from helpers import read, write
from speaker_clouds import clouds
from spkrec.io.models import read_model
from spkrec.io.text import read_map, write_map

DATA = clouds([8] * 12, 10, noise=0.9)
TRAIN = ("ark:vectors.ark", "ark:lookup.ark", "data/utt2spk")
SMALL = "--latent-size=16"


@pytest.fixture(autouse=True)
def files(in_empty_folder, spkrec):
    write("ark:vectors.ark", dict(zip(DATA.keys, DATA.vectors, strict=True)))
    write_map("data/utt2spk", {key: key.split("_")[0] for key in DATA.keys})
    write_map("data/wav.scp", {key: f"{key}.wav" for key in DATA.keys})
    spkrec("make-lookup-table", "ark:vectors.ark", "data/utt2spk", "ark:lookup.ark")


def test_training_logs_a_falling_objective_and_repeats_exactly(spkrec):
    spkrec("train-ldrl", SMALL, "--iterations=6", "--tolerance=0", *TRAIN, "one.mdl")
    objectives = list(map(float, re.findall(r"iteration \d+: objective (\S+)", spkrec.log)))
    assert len(objectives) == 6
    assert objectives == sorted(objectives, reverse=True)
    spkrec("train-ldrl", SMALL, "--iterations=6", "--tolerance=0", *TRAIN, "two.mdl")
    assert Path("one.mdl").read_bytes() == Path("two.mdl").read_bytes()


@pytest.mark.parametrize("variant", ["ldrl", "ldl", "lrl"])
@pytest.mark.parametrize("anchors", ["enrolled", "table"])
def test_saved_models_encode_and_identify_held_out_utterances(spkrec, variant, anchors):
    spkrec("hold-out", "data", "split")
    options = (SMALL, f"--variant={variant}", f"--anchors={anchors}")
    spkrec("train-ldrl", *options, *TRAIN[:2], "split/train/utt2spk", "ldrl.mdl")
    spkrec("encode-ldrl", "ldrl.mdl", "ark:vectors.ark", "ark:latent.ark")
    assert {row.shape for row in read("ark:latent.ark").values()} == {(16,)}
    spkrec("score-speakers", "ldrl.mdl", TRAIN[0], "split/train/utt2spk", TRAIN[0], "ark:scores.ark")
    scores, tests = read("ark:scores.ark"), read_map("split/test/utt2spk")
    assert np.mean([DATA.speakers[scores[key].argmax()] == name for key, name in tests.items()]) > 0.6


def test_search_counts_held_out_errors_whatever_the_shards_and_training_takes_the_best(spkrec):
    spkrec("hold-out", "--share=0.4", "data", "split")
    inputs = (*TRAIN[:2], "split/train/utt2spk", "split/test/utt2spk")
    grid = ("latent-size=1,16", "Alpha=0.2,0.8", "ridge=0.1,5")
    spkrec("search-ldrl", *inputs, "all.txt", *grid)
    for job in (1, 2, 3):
        spkrec("search-ldrl", f"--shard={job}/3", *inputs, f"part{job}.txt", *grid)
    spkrec("join-tables", "part3.txt", "part2.txt", "part1.txt", "joined.txt")
    lines = Path("all.txt").read_text().splitlines()
    assert len(lines) == 8
    assert sorted(lines) == sorted(Path("joined.txt").read_text().splitlines())

    spkrec("train-ldrl", "--search=joined.txt", *inputs[:3], "best.mdl")
    assert read_model("best.mdl")[1]["settings"]["latent_size"] == 16
    spkrec("score-speakers", "best.mdl", TRAIN[0], inputs[2], TRAIN[0], "ark:scores.ark")
    scores, tests = read("ark:scores.ark"), read_map(inputs[3])
    errors = sum(DATA.speakers[scores[key].argmax()] != name for key, name in tests.items())
    assert lines[0].split()[:2] == [str(errors), "36"]


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("gamma=1", "NAME=VALUE"),
        ("alpha=1,x", "parted by commas"),
        ("alpha=0", "least allowed"),
        ("latent-size=2.5", "values like 800"),
        ("alpha=1", "is not held out"),
    ],
)
def test_search_refuses_bad_grids_and_training_utterances(spkrec, word, cause):
    assert cause in spkrec.fails("search-ldrl", *TRAIN, "data/utt2spk", "search.txt", word)


def test_a_missing_speaker_a_zero_table_and_a_single_speaker_are_named(spkrec):
    lookup = read("ark:lookup.ark")
    write("ark:short.ark", {name: row for name, row in lookup.items() if name != "s00003"})
    write("ark:zero.ark", {name: 0 * row for name, row in lookup.items()})
    write_map("single", dict.fromkeys(DATA.keys, "s00000"))
    for table, labels, message in [
        ("short.ark", "data/utt2spk", "short.ark: the lookup table has no entry for the speaker s00003"),
        ("zero.ark", "data/utt2spk", "zero.ark: the lookup table is all zeros"),
        ("lookup.ark", "single", "single: LDRL needs at least two speakers"),
    ]:
        assert message in spkrec.fails("train-ldrl", TRAIN[0], f"ark:{table}", labels, "ldrl.mdl")
    assert not Path("ldrl.mdl").exists()


def test_mean_normalised_features_make_no_table(spkrec):
    """Standardising would blow their rounding errors up into a table that looks real."""
    frames = np.random.default_rng(0).normal(5, 1, (len(DATA.keys), 20, 4)).astype(np.float32)
    write("ark:feats.ark", dict(zip(DATA.keys, frames - frames.mean(axis=1, keepdims=True), strict=True)))
    assert "--cmn=none" in spkrec.fails("make-lookup-table", "ark:feats.ark", "data/utt2spk", "ark:bad.ark")


def test_vectors_of_the_wrong_size_and_other_models_are_refused(spkrec):
    spkrec("train-ldrl", SMALL, *TRAIN, "ldrl.mdl")
    write("ark:wrong.ark", {"a": np.ones(7)})
    sizes = "the vectors have 7 dimensions, but the model takes 10"
    assert sizes in spkrec.fails("encode-ldrl", "ldrl.mdl", "ark:wrong.ark", "ark:out.ark")
    assert sizes in spkrec.fails("score-speakers", "ldrl.mdl", *TRAIN[::2], "ark:wrong.ark", "ark:out.ark")
    write("ark:ragged.ark", read("ark:lookup.ark") | {"s00005": np.ones(3)})
    assert "s00005 has 3" in spkrec.fails("train-ldrl", TRAIN[0], "ark:ragged.ark", TRAIN[2], "bad.mdl")
    spkrec("train-backend", "--method=elm", "--elm-units=20", *TRAIN[::2], "elm.mdl")
    assert "not an LDRL model" in spkrec.fails("encode-ldrl", "elm.mdl", TRAIN[0], "ark:out.ark")


def test_only_enrolled_anchors_take_new_speakers(spkrec):
    write_map("others", {key: f"new{label % 3}" for key, label in zip(DATA.keys, DATA.labels, strict=True)})
    score = ("score-speakers", "ldrl.mdl", TRAIN[0], "others", TRAIN[0], "ark:scores.ark")
    spkrec("train-ldrl", SMALL, *TRAIN, "ldrl.mdl")
    spkrec(*score, "--cohort=ark:vectors.ark")
    spkrec("train-ldrl", SMALL, "--anchors=table", *TRAIN, "ldrl.mdl")
    assert "only its training speakers" in spkrec.fails(*score)


def test_hold_out_leaves_every_speaker_an_utterance_with_features(spkrec):
    speaker_of = {
        f"{name}{index}": name
        for name, count in (("a", 1), ("b", 2), ("c", 10), ("d", 2))
        for index in range(count)
    }
    write_map("few/utt2spk", speaker_of)
    write_map("few/wav.scp", speaker_of)
    Path("lost").write_text("d0 silent\n")
    spkrec("hold-out", "--lost=lost", "few", "split")
    train, test = read_map("split/train/utt2spk"), read_map("split/test/utt2spk")
    assert sorted(test.values()) == ["b", "c", "c"]
    assert sorted([*train.items(), *test.items()]) == sorted(speaker_of.items())
    assert "overwritten" in spkrec.fails("hold-out", "split/train", "split")


def test_ranking_puts_the_best_first_and_lost_tests_get_the_commonest(spkrec):
    write_map("enroll", {"1": "b", "2": "c", "3": "c", "4": "a", "5": "d", "6": "d", "7": "d"})
    write("ark:scores.ark", {"heard": [0.1, 0.9, -1.0, 0.5]})
    write_map("lost", {"mute": "silent"})
    lines = spkrec("rank-speakers", "--top=3", "--lost=lost", "enroll", "ark:scores.ark", "-")
    assert lines == "heard b d a\nmute d c a\n"
    spkrec("score-commonest", "enroll", "lost", "ark:prior.ark")
    assert spkrec("rank-speakers", "enroll", "ark:prior.ark", "-") == "mute d c a b\n"
