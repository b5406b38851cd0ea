"""List the utterances that a system with these front ends would refuse.

Example:
  spkrec screen-audio --front-end=front_end.conf data/test refused

Writes lines of `key cause`, for compute-features --refused. Audio that cannot be read is left to that tool.
"""

import os
from contextlib import suppress

from spkrec.errors import NoSpeechError, SpkrecError, describe
from spkrec.features.frontend import FrontEnd
from spkrec.features.pieces import PIECE_SAMPLES, Samples, is_long, pieces
from spkrec.io.audio import AudioSettings, stored_rate
from spkrec.io.files import exists
from spkrec.io.recordings import Recording, Recordings
from spkrec.io.samples import load_samples
from spkrec.io.text import write_map
from spkrec.numerics.threads import ordered_map
from spkrec.system.audio_loader import AudioLoader
from spkrec.tools.common.losses import REFUSED
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("data", "a Kaldi data directory")
    parser.operand("refused", "the file to write")
    parser.repeatable("front-end", "a config file of compute-features")
    parser.option("channel", -1, "channel to take, from 0; -1 averages them all")


def _front_end(config: str) -> FrontEnd:
    parser = Parser("screen-audio", "")
    parser.settings(FrontEnd)
    return from_args(FrontEnd, parser.parse([f"--config={config}"]))


def _check_speech(loader: AudioLoader, samples: Samples) -> None:
    """As a system does, this takes long audio if any piece of it holds speech."""
    if not is_long(samples):
        loader.check_speech(samples[:])
        return
    for piece in pieces(len(samples), PIECE_SAMPLES, 0):
        with suppress(NoSpeechError):
            loader.check_speech(samples[piece.padded])
            return
    raise NoSpeechError("no speech in any part of it")


def run(args: Args) -> None:
    front_ends = list(map(_front_end, args.front_end))
    loader = AudioLoader.for_front_ends(front_ends)
    segments = os.path.join(args.data, "segments")
    recordings = Recordings(f"scp:{os.path.join(args.data, 'wav.scp')}", segments if exists(segments) else "")

    def refusals(recording: Recording) -> dict[str, str]:
        refused = {}
        with suppress(SpkrecError, OSError), recording.opened() as stream:
            whole, rate = load_samples(stream, loader.rate, AudioSettings(args.channel)), stored_rate(stream)
            for key in recording.utterances:
                part = recording.cut(key, whole, loader.rate)
                try:
                    loader.check_rate(rate)
                    _check_speech(loader, part)
                    loader.check_bandwidth(part)
                except SpkrecError as error:
                    refused[key] = f"{REFUSED}: {describe(error)}"
        return refused

    write_map(
        args.refused,
        {key: cause for found in ordered_map(refusals, recordings) for key, cause in found.items()},
    )
