"""Make data directories from the Fearless Steps speaker task.

Example:
  spkrec prepare-apollo /corpora/fearless_steps data

A key is any file with uttID2spkID in its name, and has lines of `utterance speaker`. Audio is found at any
depth, by its stem. Lines that have no audio are named in OUTPUT/incomplete. The keys and audio of a full
release's other tasks are counted and passed over. See also hold-out.
"""

from spkrec.corpora.apollo import prepare_apollo
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("corpus", "only read")
    parser.operand("output", "gets labelled, unlabelled and incomplete")


def run(args: Args) -> None:
    prepare_apollo(args.corpus, args.output)
