from itertools import islice, pairwise

import numpy as np
import pytest
from scipy.optimize import minimize

import ldrl_equations as paper
from speaker_clouds import clouds
from spkrec.backends.elm import train_elm
from spkrec.backends.ldrl.lookup import LookupSettings, lookup_table
from spkrec.backends.ldrl.solver import alternate, compressed, starting_maps
from spkrec.backends.ldrl.training import LdrlSettings, train_ldrl
from spkrec.errors import SpkrecError
from spkrec.numerics.bounded import bounded_least_squares

COUNTS = [1, 3, 9, 4, 6, 2, 12]
DATA = clouds(COUNTS, 5)
TABLE = np.random.default_rng(1).normal(size=(len(COUNTS), 3))
LOOKUP = dict(zip(DATA.speakers, TABLE, strict=True))
VARIANTS = {"ldrl": (TABLE, 0.6), "ldl": (TABLE[:, :0], 0.6), "lrl": (TABLE, 0)}


@pytest.mark.parametrize("columns", [4, 9])
@pytest.mark.parametrize("scale", [0.05, 1.2, 30])
def test_bounded_least_squares_matches_a_primal_solver(columns, scale):
    """The scales leave none, some and all of the bounds active; nine columns make SSᵀ singular."""
    random = np.random.default_rng(0)
    target = scale * random.normal(size=(3, 6))
    codes = random.normal(size=(columns, 6)) * random.uniform(0.2, 2, (columns, 1))

    def misfit(flat):
        return np.sum((target - flat.reshape(3, -1) @ codes) ** 2) / np.sum(target**2)

    room = {"type": "ineq", "fun": lambda flat: 1 - np.sum(flat.reshape(3, -1) ** 2, axis=0)}
    primal = minimize(misfit, np.zeros(3 * columns), constraints=room, tol=1e-13, options={"maxiter": 1000})
    basis = bounded_least_squares(target, codes, None, 1e-7).basis
    assert np.linalg.norm(basis, axis=0).max() <= 1 + 1e-12
    assert misfit(basis) == pytest.approx(primal.fun, abs=1e-7)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("latent", [4, 12, 30])
@pytest.mark.parametrize("from_data", [True, False])
def test_iterates_are_those_of_the_dense_equations(variant, latent, from_data):
    table, beta = VARIANTS[variant]
    problem = compressed(DATA, table, 0.8, beta)
    start = starting_maps(problem, latent, 0, from_data=from_data)
    vectors, entries, labels = paper.dense(DATA, table)
    dense = paper.rounds(vectors, entries, labels if beta else labels[:0], start, (0.8, beta))
    for (maps, objective), (expected_maps, expected) in islice(
        zip(alternate(problem, start, 1e-8), dense, strict=True), 4
    ):
        assert objective == pytest.approx(expected, rel=1e-5)
        for actual, wanted in zip(maps, expected_maps, strict=True):
            np.testing.assert_allclose(actual, wanted, atol=5e-4)


@pytest.mark.parametrize("latent", [1, 8, 60])
@pytest.mark.parametrize("scale", [0.02, 1, 50])
@pytest.mark.parametrize("weights", [(0.8, 0.6), (0.01, 5), (5, 0.01)])
def test_objective_never_rises_and_constraints_hold(latent, scale, weights):
    """At the tolerance that training uses, and without its rule for stopping."""
    problem = compressed(DATA.with_vectors(scale * DATA.vectors), TABLE, *weights)
    rounds = list(islice(alternate(problem, starting_maps(problem, latent, 0, from_data=False)), 25))
    assert all(after <= before * (1 + 1e-6) for (_, before), (_, after) in pairwise(rounds))
    assert rounds[-1][1] < rounds[0][1]
    assert max(np.linalg.norm(part, axis=0).max() for maps, _ in rounds for part in maps) <= 1 + 1e-12


def test_the_problem_does_not_grow_with_the_utterances():
    many = clouds([50 * count for count in COUNTS], 5)
    problem, dense = compressed(many, TABLE, 1, 1), np.vstack(paper.dense(many, TABLE))
    small = np.vstack(problem[:3])
    assert small.shape[1] == 5 + len(COUNTS)
    np.testing.assert_allclose(small @ small.T, dense @ dense.T, atol=1e-8)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("latent", [3, 20])
@pytest.mark.parametrize("anchors", ["table", "enrolled"])
def test_encoding_and_scores_are_eqs_11_and_12(variant, latent, anchors):
    settings = LdrlSettings(transform="none", variant=variant, latent_size=latent, anchors=anchors, ridge=0.4)
    back_end = train_ldrl(DATA, LOOKUP, settings)
    model, tests = back_end.scorer, clouds([2, 2], 5, seed=3).vectors
    relevance, classifier = model.relevance, model.classifier
    assert (relevance.size > 0, classifier.size > 0) == (variant != "ldl", variant != "lrl")
    scale = 0.5 / np.sqrt(np.mean(np.sum(DATA.vectors**2, axis=1)))

    def latent_of(vector):
        return paper.encode(scale * vector, model.dictionary, 0.4)

    def joined(vector):
        y = latent_of(vector)
        return np.append(y if relevance.size else [], classifier @ y)

    def score(test, speaker):
        if anchors == "table":
            return paper.score(latent_of(test), speaker, model.table, relevance, classifier)
        own = [joined(vector) for vector in DATA.vectors[DATA.labels == speaker]]
        return paper.cosine(joined(test), np.mean(own, axis=0))

    np.testing.assert_allclose(model.encode(tests), [latent_of(test) for test in tests], atol=1e-10)
    expected = [[score(test, speaker) for speaker in range(len(COUNTS))] for test in tests]
    np.testing.assert_allclose(back_end.embed_tests(tests) @ back_end.enroll(DATA).T, expected, atol=1e-9)


def test_units_of_the_vectors_and_the_table_do_not_matter():
    settings = LdrlSettings(transform="none", latent_size=10, anchors="table")

    def scores(of_vectors, of_table):
        data = DATA.with_vectors(of_vectors * DATA.vectors)
        back_end = train_ldrl(data, {name: of_table * row for name, row in LOOKUP.items()}, settings)
        return back_end.embed_tests(data.vectors) @ back_end.enroll(data).T

    np.testing.assert_allclose(scores(1000, 0.001), scores(1, 1), atol=1e-3)


def test_the_random_table_ignores_the_real_one():
    def relevance(lookup, random_table):
        return train_ldrl(
            DATA, lookup, LdrlSettings(latent_size=8, random_table=random_table)
        ).scorer.relevance

    other = {name: row[::-1] for name, row in LOOKUP.items()}
    np.testing.assert_array_equal(relevance(LOOKUP, True), relevance(other, True))
    assert not np.allclose(relevance(LOOKUP, False), relevance(other, False))


def test_lookup_table_is_a_seeded_exemplar_or_the_mean_and_is_standardised():
    def table(**settings):
        return lookup_table(DATA, LookupSettings(**settings))

    means = np.array([DATA.vectors[DATA.labels == speaker].mean(axis=0) for speaker in range(len(COUNTS))])
    np.testing.assert_allclose(table(), (means - means.mean(axis=0)) / means.std(axis=0))
    drawn = table(exemplars=1, standardise=False)
    for speaker, row in enumerate(drawn):
        assert (DATA.vectors[DATA.labels == speaker] == row).all(axis=1).any()
    np.testing.assert_array_equal(drawn, table(exemplars=1, standardise=False))
    assert (drawn != table(exemplars=1, standardise=False, seed=1)).any()


@pytest.mark.parametrize("each", [3, 400], ids=["fewer vectors than units", "more than one block"])
def test_elm_is_ridge_regression_from_its_hidden_layer(each):
    data = clouds([each] * 6, 4)
    elm = train_elm(data, 30, 0.2, 0)
    hidden = np.tanh(data.vectors @ elm.weights + elm.biases)
    stacked = np.vstack([hidden, (0.2 * 30) ** 0.5 * np.eye(30)])
    outputs = np.linalg.lstsq(stacked, np.vstack([np.eye(6)[data.labels], np.zeros((30, 6))]))[0]
    np.testing.assert_allclose(
        elm.embed_tests(data.vectors) @ elm.enroll(data).T, hidden @ outputs, atol=1e-9
    )
    with pytest.raises(SpkrecError, match=r"only its training speakers.*s00006"):
        elm.enroll(clouds([1] * 7, 4))
