import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp
from scipy.stats import norm

from spkrec.embedders.neural.baseline_settings import ClstmSettings, UaiSettings, VaeSettings
from spkrec.embedders.neural.xvector_settings import XvectorSettings, random_start

torch = pytest.importorskip("torch", reason="PyTorch is not installed")
from spkrec.embedders.neural.clstm import Clstm  # noqa: E402
from spkrec.embedders.neural.trainer import NetworkTrainer  # noqa: E402
from spkrec.embedders.neural.uai import Uai  # noqa: E402
from spkrec.embedders.neural.vae import Vae  # noqa: E402

FRAMES = np.random.default_rng(0).normal(3, 2, (8, 40, 14)).astype("f4")
SAMPLE, LABELS = FRAMES.reshape(-1, 14), np.arange(8) % 3


def briefly_trained(kind, sample, settings, inputs):
    """So that no normalisation is still the identity."""
    torch.manual_seed(0)
    module = kind(sample, 3, settings)
    NetworkTrainer(module, module.objectives(), 4).train([(inputs, LABELS)] * 4, 0)
    return module.eval().requires_grad_(False)


@pytest.fixture(scope="module")
def vae():
    return briefly_trained(Vae, SAMPLE, VaeSettings(latent_size=5, num_components=3, bfloat16=False), FRAMES)


def test_the_vaes_bound_is_a_mixtures_likelihood_less_an_integrated_divergence(vae):
    bounds, latents = vae.lower_bound(torch.tensor(FRAMES))
    means, log_variances = (part.numpy().astype(float) for part in vae(torch.tensor(FRAMES)))
    decoder, grid = vae.decoder, np.linspace(-8, 8, 2001)[:, None]
    for index, frames in enumerate((FRAMES - SAMPLE.mean(0)) / SAMPLE.std(0)):
        centres = (decoder.means + decoder.offsets(latents[index]).view(3, 14)).numpy()
        densities = norm.logpdf(frames[:, None], centres, np.exp(-decoder.log_precisions.numpy() / 2)).sum(2)
        likelihood = logsumexp(densities + log_softmax(decoder.weight_logits.numpy()), axis=1).sum()
        posterior = norm(means[index], np.exp(log_variances[index] / 2))
        points = posterior.mean() + grid * posterior.std()
        integrand = posterior.pdf(points) * (posterior.logpdf(points) - norm.logpdf(points))
        divergence = np.trapezoid(integrand, points, axis=0).sum()
        assert bounds[index].item() == pytest.approx(likelihood - divergence, abs=0.01)


def test_the_vae_draws_its_latent_vectors_from_its_posterior(vae):
    copies = torch.tensor(FRAMES[:1, :2]).expand(2000, -1, -1)
    mean, log_variance = vae(copies)
    standard = ((vae.lower_bound(copies)[1] - mean) / (log_variance / 2).exp()).numpy()
    np.testing.assert_allclose([standard.mean(), standard.std()], [0, 1], atol=0.05)


def test_an_exported_vae_gives_the_posteriors_mean(vae):
    np.testing.assert_allclose(vae.exported().embed_batch(FRAMES), vae(torch.tensor(FRAMES))[0], atol=1e-5)


@pytest.mark.parametrize(("count", "starts"), [(20, [0]), (30, [0, 5, 10]), (32, [0, 5, 10, 12])])
def test_an_exported_clstm_averages_the_unit_vectors_of_windows_that_cover_every_frame(count, starts):
    settings = ClstmSettings(
        min_chunk=20, max_chunk=20, filters=3, cells=6, bfloat16=False, learning_rate=0.1
    )
    clstm = briefly_trained(Clstm, SAMPLE, settings, FRAMES)
    vectors = np.array([clstm(torch.tensor(FRAMES[:, start : start + 20])).numpy() for start in starts])
    expected = (vectors / np.linalg.norm(vectors, axis=2, keepdims=True)).mean(0)
    np.testing.assert_allclose(clstm.exported().embed_batch(FRAMES[:, :count]), expected, atol=1e-5)
    np.testing.assert_allclose(np.linalg.norm(clstm.exported().embed(FRAMES[0, :1])), 1, rtol=1e-5)


def test_an_exported_uai_leads_from_frames_through_its_base_to_the_speaker_code():
    base = random_start(14, 3, XvectorSettings())[0].exported
    for _ in range(2):  # the second builds on the first
        vectors = base.embed_batch(FRAMES)
        uai = briefly_trained(Uai, vectors, UaiSettings(adversary_steps=1), vectors)
        base = uai.exported(base)
        np.testing.assert_allclose(base.embed_batch(FRAMES), uai(torch.tensor(vectors))[0], atol=1e-4)


def unexplained(inputs, wanted):
    """The share of the variance that ridge regression misses, on rows that it was not fitted to."""
    inputs, wanted = (inputs - inputs.mean(0)) / inputs.std(), wanted - wanted.mean(0)
    fitted, left = inputs[:300], inputs[300:]
    weights = np.linalg.solve(fitted.T @ fitted + 30 * np.eye(inputs.shape[1]), fitted.T @ wanted[:300])
    return np.square(left @ weights - wanted[300:]).mean() / wanted.var()


def test_uai_parts_the_speaker_from_a_nuisance_that_it_is_never_told():
    random = np.random.default_rng(0)
    speakers, nuisance = random.integers(8, size=600), random.normal(size=(600, 2))
    voices, channel = random.normal(size=(8, 12)), random.normal(size=(2, 12))
    vectors = (voices[speakers] + nuisance @ channel + random.normal(0, 0.3, (600, 12))).astype("f4")

    def codes(**settings):
        torch.manual_seed(0)
        uai = Uai(vectors, 8, UaiSettings(learning_rate=0.003, **settings))
        trainer = NetworkTrainer(uai, uai.objectives(), 150)
        trainer.train([(vectors[rows], speakers[rows]) for rows in random.integers(300, size=(150, 32))], 0)
        assert trainer.validate([(vectors[300:], speakers[300:])]).accuracy > 0.95
        return [code.detach().numpy() for code in uai(torch.tensor(vectors))]

    speaker_code, nuisance_code = codes(adversary_steps=2)
    assert unexplained(speaker_code, nuisance) > 3 * unexplained(vectors, nuisance)
    assert unexplained(speaker_code, nuisance) > 1.5 * unexplained(nuisance_code, nuisance)
    _, unopposed = codes(adversary_steps=0, adversary_weight=0)
    one_hot = np.eye(8)[speakers]
    assert unexplained(nuisance_code, one_hot) > 1.25 * unexplained(unopposed, one_hot)


def test_each_side_of_uai_moves_only_its_own_weights():
    for side in (0, 1):
        uai = Uai(SAMPLE, 3, UaiSettings())
        before = {name: weights.detach().clone() for name, weights in uai.named_parameters()}
        uai.loss(None, torch.tensor(SAMPLE[:8]), torch.tensor(LABELS))
        NetworkTrainer(uai, [uai.objectives()[side]], 1).train([(SAMPLE[:8], LABELS)], 0)
        moved = {
            name.split(".")[0] for name, weights in uai.named_parameters() if (weights != before[name]).any()
        }
        main = {"encoder", "speaker_head", "nuisance_head", "predictor", "decoder"}
        assert moved == [main, {"to_nuisance", "to_speaker"}][side]
