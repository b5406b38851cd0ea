"""The estimators against the tools, in both directions."""

import re
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import spkrec as api
from helpers import ROOT, random_gmm, read, write
from spkrec import SpkrecError


@pytest.fixture(scope="module")
def frames():
    random = np.random.default_rng(0)
    voices, offsets = random_gmm(8, 5, random), random.normal(0, 0.5, (12, 5)) + 1
    return [(voices.sample(120, random) + offsets[key % 12]).astype(np.float32) for key in range(72)]


@pytest.fixture(scope="module")
def ubm(frames):
    return api.Ubm(num_components=8).fit(frames)


@pytest.fixture(scope="module")
def vectors(ubm, frames):
    return api.IvectorExtractor(ubm, rank=6).fit(frames).transform(frames)


SPEAKERS = [f"s{key % 12:02}" for key in range(72)]


def table(name, arrays):
    write(f"ark,scp:{name}.ark,{name}.scp", {f"u{key:02}": array for key, array in enumerate(arrays)})
    return f"scp:{name}.scp"


def rows(rspecifier):
    return np.array(list(read(rspecifier).values()))


def flags(settings):
    return [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]


@pytest.mark.parametrize("settings", [{}, {"feature": "plp", "num_ceps": 10, "sample_frequency": 8000}])
def test_features_are_the_tool_s(spkrec, wav_scp, speech, settings):
    spkrec("compute-features", *flags(settings), wav_scp, "ark:feats")
    expected = read("ark:feats")["long"]
    np.testing.assert_array_equal(api.compute_features(Path("long.wav"), **settings), expected)
    np.testing.assert_allclose(api.compute_features(speech, rate=16000, **settings), expected, atol=0.01)


def test_a_ubm_is_the_tool_s(spkrec, frames, ubm):
    spkrec("train-ubm", "--num-components=8", table("feats", frames), "ubm.mdl")
    loaded = api.Ubm.load(Path("ubm.mdl"))
    assert loaded.num_components == 8
    np.testing.assert_array_equal(loaded.model.means, ubm.model.means)
    assert [f"{value:.5f}" for value in ubm.objectives] == re.findall(r"objective (\S+),", spkrec.log)
    gmm = ubm.model
    exponents = (frames[0][:, None] - gmm.means) ** 2 / gmm.variances + np.log(2 * np.pi * gmm.variances)
    expected = np.log(np.exp(-0.5 * exponents.sum(axis=2)) @ gmm.weights).mean()
    assert ubm.log_likelihoods(frames)[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("estimator", "train", "extract"),
    [
        (api.IvectorExtractor, "train-ivector-extractor", "extract-ivectors"),
        (api.ExtendedSupervector, "train-supervector-pca", "extract-supervectors"),
    ],
)
def test_an_embedder_is_the_tool_s(spkrec, frames, ubm, estimator, train, extract):
    ours = estimator(ubm, rank=6, iterations=2, frame_weight=0.5).fit(frames)
    ubm.save("ubm.mdl")
    ours.save("ours.mdl")
    spkrec(
        "compute-stats",
        "--order=2",
        "--frame-weight=0.5",
        "ubm.mdl",
        table("feats", frames),
        "ark,scp:a,stats",
    )
    spkrec(train, "--rank=6", "--iterations=2", "ubm.mdl", "scp:stats", "theirs.mdl")
    spkrec(extract, "ours.mdl", "scp:stats", "ark:vectors")
    theirs = estimator.load("theirs.mdl", api.Ubm.load("ubm.mdl"), frame_weight=0.5)
    for model in ours, theirs, estimator.load("ours.mdl", ubm):
        assert (model.rank, model.iterations) == (6, 2)
        np.testing.assert_allclose(model.transform(frames), rows("ark:vectors"), atol=2e-3)
    with pytest.raises(SpkrecError, match=r"ours\.mdl was trained with another UBM"):
        estimator.load("ours.mdl", replace(ubm, seed=1).fit(frames))


@pytest.mark.parametrize(
    ("estimator", "settings"),
    [
        (api.Plda, {"plda_smoothing": 0.5, "score_norm": "asnorm", "cohort_top": 20}),
        (api.Cosine, {"transform": "lda", "lda_dim": 4}),
        (api.Elm, {"elm_units": 50, "seed": 3}),
        (api.Ldrl, {"latent_size": 30}),
    ],
)
def test_a_back_end_is_the_tool_s(spkrec, vectors, estimator, settings):
    Path("utt2spk").write_text("".join(f"u{key:02} {name}\n" for key, name in enumerate(SPEAKERS)))
    listed = table("vectors", vectors)
    if estimator is api.Ldrl:
        spkrec("make-lookup-table", listed, "utt2spk", "ark:lookup")
        spkrec("train-ldrl", *flags(settings), listed, "ark:lookup", "utt2spk", "theirs.mdl")
    else:
        spkrec(
            "train-backend",
            f"--method={estimator.__name__}",
            *flags(settings),
            listed,
            "utt2spk",
            "theirs.mdl",
        )
    ours = estimator(**settings).fit(vectors, SPEAKERS)
    ours.save("ours.mdl")
    spkrec("score-speakers", "ours.mdl", listed, "utt2spk", listed, "ark:scores")
    for model in ours, estimator.load("theirs.mdl"):
        assert repr(model) == repr(ours)
        np.testing.assert_allclose(model.score(vectors, SPEAKERS, vectors), rows("ark:scores"), atol=1e-3)
    with pytest.raises(SpkrecError, match="its scorer is"):
        (api.Cosine if estimator is api.Plda else api.Plda).load("ours.mdl")


def test_ldrl_takes_its_table_from_frames_or_ready(spkrec, frames, vectors):
    Path("utt2spk").write_text("".join(f"u{key:02} {name}\n" for key, name in enumerate(SPEAKERS)))
    spkrec("make-lookup-table", table("feats", frames), "utt2spk", "ark:lookup")
    ready = api.Ldrl(latent_size=30).fit(vectors, SPEAKERS, lookup=read("ark:lookup"))
    averaged = api.Ldrl(latent_size=30).fit(vectors, SPEAKERS, frames=frames)
    np.testing.assert_allclose(averaged.model.scorer.table, ready.model.scorer.table, atol=1e-5)
    ready.save("ldrl.mdl")
    spkrec("encode-ldrl", "ldrl.mdl", table("vectors", vectors), "ark:latent")
    np.testing.assert_allclose(ready.encode(vectors), rows("ark:latent"), atol=1e-5)


@pytest.mark.parametrize("estimator", [api.Plda, api.Elm, api.Ldrl])
def test_numbered_speakers_are_sorted_as_numbers(vectors, estimator):
    numbers = np.arange(72) % 12
    scores = estimator().fit(vectors.tolist(), numbers).score(vectors, numbers, vectors)
    assert np.mean(scores.argmax(axis=1) == numbers) > 0.9


def test_numpy_s_numbers_are_settings_too(frames):
    api.Ubm(num_components=np.int64(2), variance_floor=np.float32(0.25)).fit(frames).save("ubm.mdl")
    assert api.Ubm.load("ubm.mdl").variance_floor == 0.25


def refitted(ubm, frames):
    own = replace(ubm).fit(frames)
    extractor = api.IvectorExtractor(own, rank=2).fit(frames)
    own.fit(frames[:9])
    extractor.transform(frames)


MISTAKES = {
    "num_components=0: the least": lambda ubm, frames, vectors: api.Ubm(num_components=0),
    "rank is a whole number, not 2.5": lambda ubm, frames, vectors: api.IvectorExtractor(ubm, rank=2.5),
    "alpha is a finite number, not nan": lambda ubm, frames, vectors: api.Ldrl(alpha=np.nan),
    "score_norm='z': choose from": lambda ubm, frames, vectors: api.Plda(score_norm="z"),
    "rank=99 is more than": lambda ubm, frames, vectors: api.IvectorExtractor(ubm, rank=99).fit(frames),
    "iterations=0": lambda ubm, frames, vectors: api.ExtendedSupervector(ubm, iterations=0).fit(frames),
    "ubm is a spkrec.Ubm, not int": lambda ubm, frames, vectors: api.IvectorExtractor(50),
    "Ubm has no model yet": lambda ubm, frames, vectors: api.IvectorExtractor(api.Ubm()).fit(frames),
    "ubm was fitted again": lambda ubm, frames, vectors: refitted(ubm, frames),
    "that is [frames]": lambda ubm, frames, vectors: api.Ubm().fit(frames[0]),
    "this one is empty": lambda ubm, frames, vectors: api.Ubm().fit([]),
    "frames[0]: expected an array": lambda ubm, frames, vectors: api.Ubm().fit(["ann.wav"]),
    "frames[1]: it has 6 dimensions": lambda ubm, frames, vectors: api.Ubm().fit([frames[0], vectors]),
    "frames[0]: it holds NaN": lambda ubm, frames, vectors: api.Ubm().fit([frames[0] * np.nan]),
    "vectors: its rows differ": lambda ubm, frames, vectors: api.Plda().fit([[1, 2], [3]], "ab"),
    "speakers: it has 3 labels": lambda ubm, frames, vectors: api.Plda().fit(vectors, SPEAKERS[:3]),
    "all strings or all whole": lambda ubm, frames, vectors: api.Plda().fit(vectors, [1, *SPEAKERS[1:]]),
    "test_vectors: its shape is (6,)": lambda ubm, frames, vectors: (
        api.Cosine().fit(vectors, SPEAKERS).score(vectors, SPEAKERS, vectors[0])
    ),
    "enroll_speakers: anchors='table'": lambda ubm, frames, vectors: (
        api.Ldrl(anchors="table", latent_size=9).fit(vectors, SPEAKERS).score(vectors[:1], ["x"], vectors)
    ),
    "with cmn='none'": lambda ubm, frames, vectors: api.Ldrl().fit(
        vectors, SPEAKERS, frames=[part - part.mean(axis=0) for part in frames]
    ),
    "did you mean num_ceps?": lambda ubm, frames, vectors: api.compute_features("a.wav", numceps=3),
    "num_ceps=30 needs more than num_mel_bins=23": lambda ubm, frames, vectors: api.compute_features(
        np.ones(9000, np.int16), rate=16000, num_ceps=30
    ),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_an_error_names_the_argument(ubm, frames, vectors, message):
    with pytest.raises(SpkrecError, match=re.escape(message)) as caught:
        MISTAKES[message](ubm, frames, vectors)
    assert "--" not in str(caught.value)


def test_the_manual_s_examples_run(spkrec):
    names = {}
    page = (ROOT / "docs/python.md").read_text("utf-8")
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language == "bash":
            spkrec(*shlex.split(code)[1:])
        else:
            exec(code, names)
    assert names["accuracy"] > 0.8
    assert np.mean(names["ldrl_scores"].argmax(axis=1) == names["scores"].argmax(axis=1)) > 0.8
