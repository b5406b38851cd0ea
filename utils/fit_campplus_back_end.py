"""Write pylib/spkrec/backends/campplus_back_end.npz: the ready transform and calibration of `spkrec create`.

Usage: python utils/fit_campplus_back_end.py TRAIN

TRAIN is a data directory with utt2session. Speakers who have one session fit the transform: the mean, and the
directions in which random channels move an embedding. Those who have several calibrate it, in groups that
each share a channel. Users' people will be unlike any of these, so the one-session speakers are also split
into two populations by their embeddings, and each is tried through a transform that has heard only the other.
"""

import sys
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from scipy.cluster.vq import kmeans2

from spkrec.backends.cosine import DampedCosine
from spkrec.backends.nuisance import damping
from spkrec.backends.ready import READY_FILE, SIZE, Ready
from spkrec.backends.transforms import Transform, campplus_layers, unit_length
from spkrec.corpora.splitting import sessions_by_speaker
from spkrec.errors import NoSpeechError
from spkrec.features.augment import Augmentation
from spkrec.io.audio import AudioSettings
from spkrec.io.datadir import read_data
from spkrec.io.recordings import Recordings
from spkrec.numerics.arrays import Array
from spkrec.scoring.calibration import CalibrationSettings, train_calibration
from spkrec.system.networks import load_network

EFFECTS = Augmentation(augment="reverb,eq,hall,machine,line,codec", augment_share=0.25)
CHANNELS, CLIPS_PER_CHANNEL = 260, 10
DAMPING = 0.5
GROUPS, ENROLLED_CLIPS, TEST_CLIPS = 12, 4, 2
CLIPS = ENROLLED_CLIPS + TEST_CLIPS


class Embedder:
    def __init__(self, folder: str) -> None:
        self._network = load_network()
        self._recordings = {item.key: item for item in Recordings(f"scp:{folder}/wav.scp")}

    def __call__(self, keys: Sequence[str], channel: str = "") -> Array:
        """Unit vectors, through the channel of that name; zeros where it leaves no speech to be heard."""
        rate, vectors = self._network.front_end.rate, np.zeros((len(keys), SIZE))
        for row, key in enumerate(keys):
            samples = self._recordings[key].load(rate, AudioSettings())[:]
            heard = EFFECTS.apply(channel, samples, rate, shared=True) if channel else samples
            with suppress(NoSpeechError):
                vectors[row] = self._network.embed([heard])[0]
        return unit_length(vectors)


def trials(clips: Array, mean: Array, nuisance: Array) -> tuple[Array, Array]:
    """Target and non-target cosines, from (speakers, CLIPS, size) whose first clips enrol."""
    clips = clips[clips.any(axis=2).all(axis=1)]
    transform = Transform(len(mean), campplus_layers(mean))
    clips = transform.apply(np.vstack(list(clips))).reshape(clips.shape)
    damped = DampedCosine(nuisance).embed_tests
    models, tests = damped(clips[:, :ENROLLED_CLIPS].mean(axis=1)), damped(clips[:, ENROLLED_CLIPS:])
    cosines = np.einsum("md,std->mst", models, tests)
    is_own = np.eye(len(clips), dtype=bool)
    return cosines[is_own].ravel(), cosines[~is_own].ravel()


def across_sessions(sessions: list[list[str]], random: np.random.Generator) -> list[str]:
    able = [keys for keys in sessions if len(keys) >= ENROLLED_CLIPS]
    enrolled, tested = (able[index] for index in random.choice(len(able), 2, replace=False))
    return [*random.permutation(enrolled)[:ENROLLED_CLIPS], *random.permutation(tested)[:TEST_CLIPS]]


def fit(folder: str, embed: Embedder) -> Ready:
    random, speakers = np.random.default_rng(0), sessions_by_speaker(read_data(folder)).values()
    single = [sessions[0][:CLIPS] for sessions in speakers if len(sessions) == 1]
    clean = [embed(keys) for keys in single]
    means = np.array([vectors.mean(axis=0) for vectors in clean])

    shifts = np.empty((CHANNELS, means.shape[1]))
    for channel in range(CHANNELS):
        chosen = random.choice(len(single), CLIPS_PER_CHANNEL, replace=False)
        before = np.array([clean[speaker][0] for speaker in chosen])
        after = embed([single[speaker][0] for speaker in chosen], f"channel{channel}")
        shifts[channel] = np.mean((after - before) * after.any(axis=1, keepdims=True), axis=0)
    nuisance = damping(shifts, DAMPING)
    mean = means.mean(axis=0) + shifts.mean(axis=0) / 2

    targets, familiar, unfamiliar = [], [], []
    for group in range(GROUPS):
        keys = [across_sessions(sessions, random) for sessions in speakers if len(sessions) > 1]
        clips = np.array([embed(own, f"group{group}" if group % 4 else "") for own in keys])
        own, others = trials(clips, mean, nuisance)
        targets.append(own)
        familiar.append(others)
    _, populations = kmeans2(means, 2, minit="++", seed=0)
    for population in (0, 1):
        members = [vectors for vectors, own in zip(clean, populations, strict=True) if own == population]
        clips = np.array([vectors for vectors in members if len(vectors) == CLIPS])
        unfamiliar.append(trials(clips, means[populations != population].mean(axis=0), nuisance)[1])

    # Two thirds of the strangers share a channel, and one third a population.
    strangers = [np.hstack(familiar)]
    strangers += [random.choice(cosines, len(strangers[0]) // 4) for cosines in unfamiliar]
    cosines = np.hstack(targets + strangers)
    is_target = np.arange(len(cosines)) < sum(map(len, targets))
    found = train_calibration(cosines[None], is_target, CalibrationSettings())
    # These LLRs already allow for the worst of those groups, so only a lift beyond it is to be discounted.
    worst = max(cosines.mean() for cosines in familiar + unfamiliar)
    with_itself = np.square(DampedCosine(nuisance).embed_tests(means - mean)).sum(axis=1).mean()
    usual, ceiling = found.apply(np.array([[worst, with_itself]]))
    numbers = [found.weights[0], found.offset, usual, found.strangers.deviation, ceiling]
    return Ready(mean.astype(np.float32), nuisance, np.round(numbers, 2))


if __name__ == "__main__":
    ready = fit(sys.argv[1], Embedder(sys.argv[1]))
    np.savez(READY_FILE, **ready._asdict())
    print("weight, offset, and the strangers' mean, deviation and ceiling:", *ready.calibration)
