"""Find the speech in recordings, and cut it into short windows for diarisation.

Examples:
  spkrec make-windows scp:wav.scp windows
  spkrec make-windows --segments=segments scp:wav.scp windows

WINDOWS is a Kaldi `segments` file. With --segments, the speech is known and the detector is not used.
See also extract-embeddings, make-turns and diarize.
"""

from collections.abc import Iterator

import numpy as np

from spkrec.diarization.embedding import detect_speech
from spkrec.diarization.windows import given_regions, sliding_windows
from spkrec.errors import error_context
from spkrec.features.speech_detector import RATE, SpeechDetector
from spkrec.io.audio import AudioSettings
from spkrec.io.recordings import Recording, Recordings
from spkrec.io.text import write_lines
from spkrec.log import progress, say
from spkrec.numerics.arrays import Array
from spkrec.system.networks import load_detector
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("rspecifier", "audio: scp:wav.scp")
    parser.operand("windows", "gets lines of `window recording start end`")
    parser.option("segments", "", "take these stretches for the speech", metavar="FILE")
    parser.settings(AudioSettings)
    parser.shard()


def _regions(recording: Recording, detector: SpeechDetector | None, settings: AudioSettings) -> Array:
    samples = recording.load(RATE, settings)
    if detector:
        return detect_speech(samples, detector)
    places = [segment.samples(len(samples), RATE) for segment in recording.utterances.values() if segment]
    seconds = np.array([(place.start, place.stop) for place in places]) / RATE
    return given_regions(seconds, len(samples) / RATE)


def run(args: Args) -> None:
    recordings, settings = (
        Recordings(args.rspecifier, args.segments, args.shard),
        from_args(AudioSettings, args),
    )
    detector = None if args.segments else load_detector()

    def lines() -> Iterator[str]:
        for recording in progress(recordings, recordings.utterance_count if detector else None, "recordings"):
            with error_context(f"{recordings.name}: key {recording.key}"):
                windows = sliding_windows(_regions(recording, detector, settings))
            if not len(windows):
                say(f"warning: {recordings.name}: key {recording.key}: no speech")
            for start, end in windows:
                key = f"{recording.key}-{round(100 * start):07d}-{round(100 * end):07d}"
                yield f"{key} {recording.key} {start:.2f} {end:.2f}"

    write_lines(args.windows, lines())
