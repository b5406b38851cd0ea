"""Name each test's likeliest speakers, best first.

Example:
  spkrec rank-speakers --top=5 data/enroll/utt2spk ark:scores.ark submission.txt

A line is the test and its speakers, as the Fearless Steps Challenge takes them. A lost test gets the
commonest speakers. See also score-speakers.
"""

import numpy as np

from spkrec.errors import require
from spkrec.io.tables import Table
from spkrec.io.text import read_keys, read_map, write_map
from spkrec.log import say
from spkrec.numerics.arrays import Array
from spkrec.scoring.commonest import frequency_scores
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("utt2spk", "the enrolment utterances' speakers")
    parser.operand("rspecifier", "table from score-speakers")
    parser.operand("output", "the lines to write")
    parser.option("top", 5, "speakers on a line", low=1)
    parser.repeatable("lost", "tests that have no features")


def run(args: Args) -> None:
    labels, table = read_map(args.utt2spk, 1).values(), Table(args.rspecifier)
    speakers = sorted(set(labels))

    def best(key: str, scores: Array) -> str:
        require(
            scores.shape == (len(speakers),),
            f"{table.name}: key {key}: {scores.size} scores for {len(speakers)} speakers in {args.utt2spk}",
        )
        return " ".join(speakers[index] for index in np.argsort(-scores, kind="stable")[: args.top])

    heard, prior = {key: best(key, scores) for key, scores in table}, frequency_scores(labels)
    guessed = {key: best(key, prior) for key in (read_keys(args.lost) | table.lost.keys()) - heard.keys()}
    write_map(args.output, heard | guessed)
    say(f"ranked {len(heard)} tests by their scores, and {len(guessed)} lost ones by how often each speaks")
