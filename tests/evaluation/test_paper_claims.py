import numpy as np
import pytest

from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.evaluation.intervals import Estimate
from spkrec.evaluation.latent_plot import spread_within_speakers
from spkrec.evaluation.ldrl_paper import comparison
from spkrec.evaluation.measurements import Measurement
from spkrec.evaluation.supervector_paper import claim_rows, paper_sections

SWING = np.linspace(-1, 1, 101)


def error(value, noise=0.0):
    return Estimate(value, value + noise * SWING)


def ldrl_rows(protocol, errors):
    group = [Measurement(protocol, "mfcc", name, {"id_error": value}) for name, value in errors.items()]
    (table,) = comparison({protocol: group}, {}).tables
    return [[cell.split(" [")[0] for cell in row] for row in table[1:]]


def test_ldrls_leads_stand_beside_the_papers():
    errors = {"ldrl": error(2), "gmm_ubm": error(1), "vae": error(5, 1), "uai": error(3, 2)}
    rows = {system: rest for system, *rest in ldrl_rows("timit630", errors)}
    assert rows["gmm_ubm"] == ["99.00", "90.79", "-1.00", "8.42", "reversed"]
    assert rows["vae"] == ["95.00", "96.51", "3.00", "2.70", "holds"]
    assert rows["uai"] == ["97.00", "97.10", "1.00", "2.11", "not shown"]
    assert rows["clstm"][:2] == ["not run", "95.13"]


def test_ldrl_meets_rivals_on_its_own_vectors():
    errors = {"ldrl": error(8), "ivector_plda": error(10), "ldrl_extended": error(6), "extended": error(4)}
    assert ldrl_rows("timit630_2folds", errors) == [
        ["ldrl", "8.00", "ivector_plda", "10.00", "20.0", "holds"],
        ["ldrl_extended", "6.00", "extended", "4.00", "-50.0", "reversed"],
    ]


def test_the_grids_trends_are_the_gaps_between_its_edges():
    errors = {"16x100": error(4), "16x300": error(3), "256x100": error(2), "256x300": error(1)}
    assert ldrl_rows("grid", errors) == [
        ["256 Gaussians beat 16", "2.00", "11.04", "holds"],
        ["rank 100 beats 300", "-1.00", "3.75", "reversed"],
    ]


def test_a_fusion_must_beat_its_best_part_and_the_network():
    errors = {
        "mfcc": {
            "gmm_ubm": error(9),
            "ivector_plda": error(2),
            "extended": error(4),
            "fusion_extended": error(1),
        },
        "pitch": {"gmm_ubm": error(10), "ivector_plda": error(20), "extended": error(15)},
        "all": {"fusion_extended": error(0.6), "fusion_extended_with_network": error(0.3)},
        "network": {"pretrained_plda": error(1.5)},
    }
    gains = {(system, base): text.split()[0] for system, base, text, *_ in claim_rows(errors)[1:]}
    assert gains["fusion_extended", "best_single"] == "60.0"  # the mean of 50 and 70
    assert gains["ivector_plda", "extended, with MFCC"] == "50.0"
    assert gains["extended", "ivector_plda, with pitch"] == "25.0"
    assert gains["fusion_extended_with_network", "pretrained_plda"] == "80.0"
    assert paper_sections(errors, "10way").keys() == {"claims", "representations", "fusions"}


def test_the_spread_is_a_ratio_of_mean_squared_distances():
    vectors = np.random.default_rng(0).normal(size=(24, 5))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    train = LabelledEmbeddings.from_names(vectors[:12], list("abc") * 4)
    test = LabelledEmbeddings.from_names(vectors[12:], list("cba") * 4)
    distances = np.square(test.vectors[:, None] - train.means).sum(axis=2)
    expected = 100 * distances[np.arange(12), test.labels].mean() / distances.mean()
    assert spread_within_speakers(train, test, np.asarray).value == pytest.approx(expected)
