"""Enrol every speaker of a folder at once.

Example:
  spkrec enroll-speakers exp/system my_corpus/enroll

FOLDER holds speakers' folders, or is a Kaldi data directory, where %20 in a name is a space. A recording
without speech is named and left out; any other fault stores nothing. See also enroll.
"""

from urllib.parse import unquote

from spkrec.corpora.custom import read_set
from spkrec.errors import NoSpeechError, describe, error_context, require
from spkrec.io.audio import FULL_SCALE, AudioSettings
from spkrec.io.datadir import group_by_value
from spkrec.io.recordings import Recording
from spkrec.io.segments import Segment
from spkrec.log import progress, say
from spkrec.system.api import System
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.system_tools import add_channel, add_system


def configure(parser: Parser) -> None:
    add_system(parser)
    parser.operand("folder", "the speakers' recordings")
    add_channel(parser)
    parser.option("replace", False, "forget these speakers' earlier recordings")


def run(args: Args) -> None:
    system, data = System(args.system), read_set(args.folder, ".")
    enrollment, rate, failed = system.enrolment(), system.rate, 0
    recordings = group_by_value({key: data.recording_of(key) for key in data.speaker_of})
    for recording, keys in progress(recordings.items(), len(recordings), "recordings"):
        with error_context(f"{args.folder}: key {recording}"):
            source = Recording(recording, data.files["wav.scp"][recording], {})
            samples = source.read(rate, AudioSettings(args.channel)) / FULL_SCALE
        for key in keys:
            try:
                with error_context(f"{args.folder}: key {key}"):
                    segment = data.files.get("segments", {}).get(key)
                    part = samples[Segment.parse(segment).samples(len(samples), rate)] if segment else samples
                    enrollment.add(unquote(data.speaker_of[key]), part, rate=rate)
            except NoSpeechError as error:
                failed += 1
                say(f"warning: {describe(error)}")
    require(failed < len(data.speaker_of), f"{args.folder}: no recording holds speech")
    before = {speaker.name for speaker in system.speakers()}
    names = {speaker.name for speaker in enrollment.commit(replace=args.replace)}
    if (known := names & before) and not args.replace:
        say(f"added to {len(known)} speakers who were already enrolled; --replace starts them afresh")
    enrolled, listed = len(names), len(set(data.speaker_of.values()))
    say(f"enrolled {enrolled} of {listed} speakers; done {len(data.speaker_of) - failed}, failed {failed}")
