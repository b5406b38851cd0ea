"""A system from a pretrained network, with no training."""

import numpy as np

from spkrec.backends.back_end import BackEnd
from spkrec.backends.cosine import Cosine, DampedCosine
from spkrec.backends.ready import SIZE, load_ready
from spkrec.backends.transforms import Layer, Transform, campplus_layers
from spkrec.scoring.calibration import ready_calibration
from spkrec.system.networks import load_network
from spkrec.system.recogniser import Branch, Recogniser


def pretrained_recogniser(network: str) -> Recogniser:
    """Only the default network has a ready transform and calibration."""
    loaded = load_network(network)
    if loaded.is_default:
        ready = load_ready()
        back_end = BackEnd(Transform(SIZE, campplus_layers(ready.mean)), DampedCosine(ready.nuisance))
    else:
        size = len(loaded.embedder.embed(np.ones((1, loaded.front_end.num_mel_bins))))
        back_end = BackEnd(Transform(size, (Layer(normalise=True),)), Cosine())
    branch = Branch(loaded.front_end, loaded.embedder, back_end)
    return Recogniser((branch,), ready_calibration() if loaded.is_default else None)
