"""Score speakers by how often they speak: the baseline that hears nothing.

Example:
  spkrec score-commonest data/train/utt2spk data/test/utt2spk ark:commonest.ark

Writes the same table as score-speakers. See also measure-identification.
"""

from spkrec.errors import require
from spkrec.io.table_writer import TableWriter
from spkrec.io.text import read_map
from spkrec.scoring.commonest import frequency_scores
from spkrec.tools.common.mapping import say_count
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("enroll", "utt2spk of the enrolment")
    parser.operand("test", "utt2spk of the tests; only its keys are used")
    parser.operand("wspecifier", "scores")


def run(args: Args) -> None:
    scores = frequency_scores(read_map(args.enroll, 1).values())
    require(len(scores), f"{args.enroll}: there are no utterances")
    with TableWriter(args.wspecifier) as writer:
        for key in sorted(read_map(args.test, 1)):
            writer.write(key, scores)
    say_count(len(writer), 0)
