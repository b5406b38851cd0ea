"""Audio to the frames that models see."""

from dataclasses import fields
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from spkrec.errors import require
from spkrec.features.frontend import FrontEnd
from spkrec.io.audio import AudioSettings
from spkrec.numerics.arrays import Array
from spkrec.numerics.threads import one_blas_thread
from spkrec.system.audio_loader import AudioLoader
from spkrec.system.audio_sources import Audio, naming


@lru_cache(typed=True)
def _front_end(**settings: Any) -> FrontEnd:
    """Kept, since checking the settings takes a good share of a short clip's time."""
    known = [item.name for item in fields(FrontEnd)]
    for name in settings:
        hint = "".join(f"; did you mean {match}?" for match in get_close_matches(name, known, 1))
        require(name in known, f"compute_features has no argument {name}{hint}")
    return FrontEnd(**settings)


def compute_features(
    audio: Audio,
    *,
    rate: int | None = None,
    channel: int = AudioSettings.channel,
    **settings: str | float | bool | None,
) -> Array:
    """One recording's frames of speech, (frames, dimensions), as `spkrec compute-features` gives them.

    Args:
        audio: a file's path, or an array of samples.
        rate: an array's sample rate in Hz.
        channel: the channel to take, counted from 0; by default they are averaged.
        settings: that tool's front-end options, such as `feature="plp"` or `num_ceps=20`.

    Raises:
        NoSpeechError: the recording is silent or too short.

    Example:
        frames = spkrec.compute_features("ann.wav", num_ceps=20, cmn="utterance")
    """
    front_end = _front_end(**settings)
    with naming(audio):
        samples = AudioLoader(front_end.rate, 0).read(audio, rate, channel)
        with one_blas_thread():
            return front_end.extract([samples])[0]
