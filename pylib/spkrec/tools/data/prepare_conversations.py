"""Make a data directory of calls or meetings, with any reference turns.

Example:
  spkrec prepare-conversations --reference=test.rttm meetings data/audio

CORPUS holds audio files, whose stems are their ids, or a wav.scp. Without --reference, its RTTM files are
the reference. Each recording stands as its own speaker in utt2spk. See also make-windows.
"""

from spkrec.corpora.conversations import prepare_conversations
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("corpus", "only read")
    parser.operand("output", "a data directory, which gets the reference as `rttm`")
    parser.option("reference", "", "true turns, as RTTM", metavar="FILE")
    parser.option("base", ".", "where relative paths and commands in wav.scp start", metavar="DIR")


def run(args: Args) -> None:
    prepare_conversations(args.corpus, args.output, args.reference, args.base)
