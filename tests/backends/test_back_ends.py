from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from helpers import write
from spkrec.backends.back_end import BackEndSettings, train_back_end
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.plda import Plda, simplified_em, two_covariance_em
from spkrec.backends.transforms import TransformSettings, fit_transform
from spkrec.io.models import save_model

RANDOM = np.random.default_rng(0)
TRUTH = Plda(RANDOM.normal(size=4), np.eye(4) + RANDOM.normal(0, 0.2, (4, 4)), np.array([4, 1.5, 0, 0]))


def sample(speakers, most=6, seed=1):
    random = np.random.default_rng(seed)
    return TRUTH.sample(random.integers(1, most, speakers), random)


def log_density(vectors):
    """Of vectors that share a speaker, as one large Gaussian."""
    between, within = TRUTH.covariances()
    count = len(vectors)
    covariance = np.kron(np.ones((count, count)), between) + np.kron(np.eye(count), within)
    return multivariate_normal.logpdf(vectors.ravel(), np.tile(TRUTH.mean, count), covariance)


def test_scores_are_exact_for_several_enrollment_utterances():
    speakers, tests = sample(5), sample(3, seed=2).vectors
    groups = [speakers.vectors[speakers.labels == label] for label in range(5)]
    expected = [
        [log_density(np.vstack([own, test])) - log_density(own) - log_density(test[None]) for test in tests]
        for own in groups
    ]
    np.testing.assert_allclose(TRUTH.enroll(speakers) @ TRUTH.embed_tests(tests).T, expected, atol=1e-9)
    assert TRUTH.log_likelihood(speakers) == pytest.approx(
        sum(map(log_density, groups)) / len(speakers.labels)
    )


@pytest.mark.parametrize("em", [two_covariance_em, lambda data: simplified_em(data, 2)])
def test_em_recovers_the_model_and_never_lowers_its_objective(em):
    data = sample(8000)
    models = list(islice(em(data), 60))
    objectives = [model.log_likelihood(data) for model in models]
    assert all(after >= before - 1e-9 for before, after in pairwise(objectives))
    assert objectives[-1] > objectives[0] + 1e-3
    for found, truth in zip(models[-1].covariances(), TRUTH.covariances(), strict=True):
        np.testing.assert_allclose(found, truth, atol=0.05 * truth.max())


def test_widening_adds_the_covariance_of_sessions_within_a_speaker():
    random = np.random.default_rng(0)
    sessions = random.normal(random.normal(0, 5, (500, 1, 1, 2)), [2, 0.5], (500, 3, 1, 2))
    vectors = random.normal(sessions, 0.01, (500, 3, 4, 2)).reshape(-1, 2)
    data = LabelledEmbeddings(
        vectors, np.arange(6000) // 12, tuple(map(str, range(500))), sessions=tuple("aaaabbbbcccc" * 500)
    )
    np.testing.assert_allclose(data.session_covariance(), np.diag([4, 0.25]), atol=0.3)
    between, within = (
        Plda(np.zeros(2), np.eye(2), np.array([3.0, 2])).widened(np.diag([2.0, 0]), 0.5).covariances()
    )
    np.testing.assert_allclose([between, within], [np.diag([3, 2]), np.diag([4, 2])], atol=1e-12)


def test_each_transform_does_what_it_says():
    data = sample(500)

    def after(steps):
        return fit_transform(data, TransformSettings(steps, 2))[1]

    np.testing.assert_allclose(after("centre").vectors.mean(axis=0), 0, atol=1e-9)
    np.testing.assert_allclose(np.cov(after("whiten").vectors.T), np.eye(4), atol=1e-5)
    np.testing.assert_allclose(after("wccn").within_scatter / data.degrees_within, np.eye(4), atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(after("whiten,length-norm").vectors, axis=1), 2)
    llrs = np.linalg.eigvals(np.linalg.solve(data.within_scatter, data.between_scatter))
    reduced = after("lda")
    np.testing.assert_allclose(
        np.diag(reduced.between_scatter / data.degrees_within), np.sort(llrs)[:1:-1], rtol=1e-4
    )


@pytest.mark.parametrize(
    "settings", [{}, {"transform": "lda,length-norm"}, {"plda_rank": 200}, {"method": "cosine"}]
)
def test_more_dimensions_than_speakers_or_utterances_still_identifies(settings):
    random = np.random.default_rng(0)
    points = random.normal(size=(6, 100))
    data = LabelledEmbeddings.from_names(
        random.normal(points.repeat(4, axis=0), 0.7), np.repeat(list("abcdef"), 4)
    )
    back_end = train_back_end(data, BackEndSettings(**settings))
    scores = back_end.embed_tests(random.normal(points, 0.7)) @ back_end.enroll(data).T
    assert scores.argmax(axis=1).tolist() == list(range(6))


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("a x\nb x\nc x\n", "two speakers"),
        ("a x\nb y\nc z\n", "two different utterances"),
        ("a x\nq y\n", "no entry for q"),
    ],
)
def test_training_data_that_cannot_work(spkrec, labels, cause):
    write("ark:v.ark", dict(zip("abc", np.eye(3), strict=True)))
    Path("utt2spk").write_text(labels)
    assert cause in spkrec.fails("train-backend", "ark:v.ark", "utt2spk", "m.mdl")


@pytest.mark.parametrize("binary", ["true", "false"])
def test_scores_agree_with_kaldi_through_its_files(spkrec, kaldi, binary):
    data = sample(4)
    write("ark:v.ark", {f"u{row}": vector for row, vector in enumerate(data.vectors)})
    Path("utt2spk").write_text("".join(f"u{row} s{label}\n" for row, label in enumerate(data.labels)))
    Path("spk2utt").write_text(
        "".join(
            f"s{label} {' '.join(f'u{row}' for row in np.flatnonzero(data.labels == label))}\n"
            for label in range(4)
        )
    )
    Path("trials").write_text(
        "".join(f"s{label} u{row} nontarget\n" for label in range(4) for row in range(4))
    )
    save_model("own.mdl", TRUTH)
    spkrec("convert-model", "--to=kaldi", f"--binary={binary}", "own.mdl", "plda")
    kaldi(
        f"ivector-copy-plda --binary={binary} plda copied && "
        "ivector-mean ark:spk2utt ark:v.ark ark:means ark:counts && "
        "ivector-plda-scoring --normalize-length=false --num-utts=ark:counts plda ark:means ark:v.ark "
        "'cut -d\" \" -f1,2 trials |' kaldi.txt"
    )
    spkrec("convert-model", "copied", "back.mdl")
    spkrec("score-trials", "back.mdl", "ark:v.ark", "utt2spk", "ark:v.ark", "trials", "own.txt")
    np.testing.assert_allclose(
        np.loadtxt("own.txt", usecols=2), np.loadtxt("kaldi.txt", usecols=2), atol=1e-4
    )
