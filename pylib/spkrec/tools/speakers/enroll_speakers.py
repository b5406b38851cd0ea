"""Enrol every speaker of a folder at once.

Example:
  spkrec enroll-speakers team my_corpus/enroll

FOLDER holds speakers' folders, or is a Kaldi data directory, where %20 in a name is a space. A recording that
is unusable, plainly another voice or already enrolled is named and left out. See also enroll.
"""

from functools import partial
from urllib.parse import unquote

from spkrec.corpora.custom import read_set
from spkrec.errors import SpkrecError
from spkrec.features.pieces import Samples
from spkrec.io.recordings import Recording, recordings_of
from spkrec.log import progress, say
from spkrec.numerics.threads import ordered_map
from spkrec.system.api import System
from spkrec.system.enrollment import Prepared
from spkrec.system.listener import attempt
from spkrec.system.names import checked_name
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.system_tools import add_channel, add_enrollment, add_system, warn


def configure(parser: Parser) -> None:
    add_system(parser)
    parser.operand("folder", "the speakers' recordings")
    add_channel(parser)
    add_enrollment(parser)


def run(args: Args) -> None:
    system, data = System(args.system), read_set(args.folder, ".")
    name_of = {key: checked_name(unquote(speaker)) for key, speaker in data.speaker_of.items()}
    enrollment, recordings = system.enrolment(warn), recordings_of(data)

    def load(recording: Recording) -> Samples:
        with recording.opened() as stream:
            return system.listener.loader.decode(stream, args.channel)

    def prepare_all(recording: Recording) -> list[Prepared | SpkrecError]:
        whole = attempt(f"{args.folder}: key {recording.key}", partial(load, recording))
        if isinstance(whole, SpkrecError):
            return [whole]

        def prepare(key: str) -> Prepared | SpkrecError:
            cut = partial(recording.cut, key, whole, system.rate)
            return enrollment.prepare(name_of[key], f"{args.folder}: key {key}", cut)

        return list(ordered_map(prepare, recording.utterances))

    for outcomes in progress(ordered_map(prepare_all, recordings), len(recordings), "recordings"):
        enrollment.keep(outcomes)
    before = {speaker.name for speaker in system.speakers()}
    names = {speaker.name for speaker in enrollment.commit(replace=args.replace, force=args.force)}
    if (known := names & before) and not args.replace:
        say(f"added to {len(known)} speakers who were already enrolled; --replace starts them afresh")
    done, listed = enrollment.taken, len(set(name_of.values()))
    say(f"enrolled {len(names)} of {listed} speakers; done {done}, failed {len(name_of) - done}")
