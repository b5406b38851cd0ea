"""Write pylib/spkrec/system/campplus.npz, by which the default network is recognised and run in 8 bits.

Usage: python utils/measure_campplus.py campplus.onnx TRAIN/wav.scp

The file holds each layer's range and mean on 160 clips of the list, a third of them augmented, and the
network's embedding of a synthetic voice. It holds none of the network's weights.
"""

import sys

import numpy as np

from spkrec.corpora.synthetic import Voice, speak
from spkrec.embedders.campplus_layers import measure_activity
from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.features.augment import Augmentation
from spkrec.features.network_front_end import NetworkFrontEnd
from spkrec.io.audio import FULL_SCALE, AudioSettings
from spkrec.io.onnx_files import read_onnx
from spkrec.io.recordings import Recordings
from spkrec.numerics.arrays import evenly_spaced
from spkrec.system.networks import DEFAULT_FACTS, load_detector

CLIPS = 160
# One whole segment, since releases of ONNX Runtime differ on how to average a part of one.
PROBE_FRAMES = 200
EFFECTS = Augmentation(augment="noise,reverb,eq,telephone", augment_share=0.4)


def main(network: str, wav_scp: str) -> None:
    content, model = read_onnx(network)
    front_end = NetworkFrontEnd(80, "povey", unit_samples=True, subtract_mean=True, detector=load_detector())
    rate, recordings, clips = front_end.rate, list(Recordings(f"scp:{wav_scp}")), []
    for count, index in enumerate(evenly_spaced(len(recordings), CLIPS)):
        samples = recordings[index].load(rate, AudioSettings())[:]
        clips.append(samples if count % 3 else EFFECTS.apply(recordings[index].key, samples, rate))
    speech = [front_end.normalise(raw.values) for raw in front_end.analyse(clips) if len(raw.values) > 50]
    random = np.random.default_rng(0)
    babble = front_end.filter_banks(FULL_SCALE * speak(Voice.draw(random), 3, random)).values
    frames = front_end.normalise(babble[:PROBE_FRAMES]).astype(np.float16)
    facts = measure_activity(model, speech)._asdict()
    facts |= {"frames": frames, "embedding": OnnxEmbedder(content).embed(frames)}
    np.savez_compressed(DEFAULT_FACTS, **{name: array.astype(np.float16) for name, array in facts.items()})


if __name__ == "__main__":
    main(*sys.argv[1:])
