"""Copy a data directory with its audio in other rooms, lines and voices.

Examples:
  spkrec augment-audio --augment=reverb,eq,noise --seed=1 data/train data/noisy
  spkrec augment-audio --speed=0.9 data/train data/slow
  spkrec combine-data data/train data/noisy data/slow data/all

Writes a 16-bit WAV file for each utterance under OUTPUT/audio, scaled down if it would clip. A copy keeps its
speaker and its session; at another speed, both are new. See also compute-features, which takes the same
options and stores no audio.
"""

import os
import re
from functools import partial
from hashlib import blake2b

from spkrec.errors import error_context, require
from spkrec.features.augment import Augmentation
from spkrec.io.audio import AudioSettings
from spkrec.io.audio_writer import write_wav
from spkrec.io.datadir import DataDir, read_data
from spkrec.io.recordings import Recording, Recordings
from spkrec.io.samples import transformed
from spkrec.log import progress, say
from spkrec.numerics.threads import ordered_map
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("data", "a Kaldi data directory")
    parser.operand("output", "the new data directory")
    parser.option("suffix", "-aug", "with --augment, ends each key, so that copies can be combined")
    parser.option("sample_frequency", 16000.0, "rate in Hz; other audio is resampled", low=1000, high=192000)
    parser.settings(Augmentation)
    parser.settings(AudioSettings)


def _file_name(key: str) -> str:
    """A key may hold slashes, be of any length, or differ from another only in its letter case."""
    legible = re.sub(r"[^\w-]", "_", key[-60:], flags=re.ASCII)
    return f"{legible}.{blake2b(key.encode(), digest_size=8).hexdigest()}.wav"


def _labels(data: DataDir, key_of: dict[str, str], prefix: str) -> dict[str, dict[str, str]]:
    files: dict[str, dict[str, str]] = {
        name: {key_of[key]: prefix + label for key, label in data.files[name].items()}
        for name in ("utt2spk", "utt2session")
        if name in data.files
    }
    if "spk2gender" in data.files:
        files["spk2gender"] = {prefix + name: gender for name, gender in data.files["spk2gender"].items()}
    return files


def run(args: Args) -> None:
    augmentation, audio_settings = from_args(Augmentation, args), from_args(AudioSettings, args)
    rate, suffix = round(args.sample_frequency), args.suffix if augmentation.effects else ""
    require(augmentation.effects or augmentation.prefix, "nothing would change; give --augment or --speed")
    require(suffix.isprintable() and " " not in suffix, "--suffix cannot hold spaces, since keys are words")
    require(os.path.realpath(args.data) != os.path.realpath(args.output), "the output must be another folder")
    data = read_data(args.data)
    segments = os.path.join(args.data, "segments") if "segments" in data.files else ""
    recordings = Recordings(f"scp:{os.path.join(args.data, 'wav.scp')}", segments)
    key_of = {key: augmentation.prefix + key + suffix for key in data.speaker_of}
    paths = {
        key: os.path.abspath(os.path.join(args.output, "audio", _file_name(key))) for key in key_of.values()
    }

    def copy(recording: Recording) -> dict[str, str]:
        with error_context(f"{recordings.name}: key {recording.key}"):
            whole = recording.load(rate, audio_settings)
        seconds = {}
        for key in recording.utterances:
            with error_context(f"{segments}: key {key}"):
                part = recording.cut(key, whole, rate)
            samples = transformed(part, partial(augmentation.apply, key, rate=rate))
            write_wav(paths[key_of[key]], samples, rate)
            seconds[key_of[key]] = f"{len(samples) / rate:.3f}"
        return seconds

    copied = (item for seconds in ordered_map(copy, recordings) for item in seconds.items())
    durations = dict(progress(copied, len(paths), "utterances"))
    result = DataDir({"wav.scp": paths, "utt2dur": durations} | _labels(data, key_of, augmentation.prefix))
    result.write(args.output)
    say(f"{args.output}: {result.summary()}")
