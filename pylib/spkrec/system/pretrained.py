"""A system from a pretrained network, with no training."""

import numpy as np

from spkrec.backends.back_end import BackEnd
from spkrec.backends.cosine import Cosine
from spkrec.backends.transforms import Layer, Transform
from spkrec.scoring.calibration import Calibration
from spkrec.system.networks import load_network
from spkrec.system.recogniser import Branch, Recogniser

# From cosines to LLRs, fitted on training speakers whose targets cross recordings.
_CALIBRATION = Calibration(np.array([38.2]), -12.7)


def pretrained_recogniser(network: str) -> Recogniser:
    """Only the default network has a ready calibration."""
    loaded = load_network(network)
    size = len(loaded.embedder.embed(np.ones((1, loaded.front_end.num_mel_bins))))
    back_end = BackEnd(Transform(size, (Layer(normalise=True),)), Cosine())
    branch = Branch(loaded.front_end, loaded.embedder, back_end)
    return Recogniser((branch,), _CALIBRATION if loaded.is_default else None)
