"""The trainer, on a network that is not ours: it has dropout, and two losses with an optimiser each."""

import numpy as np
import pytest

from spkrec import SpkrecError
from spkrec.embedders.neural.training_state import TrainingState
from spkrec.io.models import load_model, save_model

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
from spkrec.embedders.neural.trainer import NetworkTrainer, Objective  # noqa: E402

nn = torch.nn
POINTS = np.random.default_rng(0).normal(size=(40, 32, 4)).astype("f4")
BATCHES = [(points, (points[:, 0] > 0).astype(np.int64)) for points in POINTS]


def two_sided(seed):
    torch.manual_seed(seed)
    classifier = nn.Sequential(nn.BatchNorm1d(4), nn.Dropout(0.1), nn.Linear(4, 2))
    copier = nn.Linear(4, 4)

    def classify(progress, points, labels):
        logits = classifier(points)
        return nn.functional.cross_entropy(logits, labels), (logits.argmax(1) == labels).float().mean()

    def copy(progress, points, labels):
        return nn.functional.mse_loss(copier(points), points), torch.zeros(())

    objectives = [
        Objective(
            classify, torch.optim.Adam(classifier.parameters(), 0.1), lambda progress: 1 - progress.share
        ),
        Objective(copy, torch.optim.SGD(copier.parameters(), 0.3, momentum=0.5)),
    ]
    return NetworkTrainer(nn.ModuleList([classifier, copier]), objectives, len(BATCHES)), copier


def test_each_objective_is_learnt_and_a_stored_state_goes_on_exactly():
    whole, copier = two_sided(0)
    whole.train(BATCHES[:20], 1)
    save_model("state", whole.state())
    resumed, _ = two_sided(5)
    resumed.restore(load_model("state", TrainingState))
    assert whole.train(BATCHES[20:], 2) == resumed.train(BATCHES[20:], 2)
    for ours, theirs in zip(whole.state().arrays, resumed.state().arrays, strict=True):
        np.testing.assert_array_equal(ours, theirs)
    assert whole.validate(BATCHES).accuracy > 0.9
    np.testing.assert_allclose(copier.weight.detach(), np.eye(4), atol=0.01)


def test_divergence_is_an_error():
    with pytest.raises(SpkrecError, match="diverged by step 1; lower learning_rate"):
        two_sided(0)[0].train([(POINTS[0] * np.nan, BATCHES[0][1])], 0)
