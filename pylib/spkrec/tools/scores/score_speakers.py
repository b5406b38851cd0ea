"""Score every test against every enrolled speaker.

Example:
  spkrec score-speakers plda.mdl scp:enroll.scp data/enroll/utt2spk scp:test.scp ark:scores.ark

Each test gets a vector with a score for each speaker of UTT2SPK, in the C locale's order.
See also measure-identification and score-trials.
"""

import numpy as np

from spkrec.io.text import read_map
from spkrec.io.vectors import map_vectors
from spkrec.numerics.arrays import Array
from spkrec.scoring.trials import LOST_SCORE
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.scoring_tools import add_enrollment, open_back_end, read_enrollment, start_scoring


def configure(parser: Parser) -> None:
    add_enrollment(parser)
    add_tables(parser, "test vectors", "scores")


def run(args: Args) -> None:
    back_end = open_back_end(args.backend)
    speakers = read_enrollment(args, back_end)
    scoring = start_scoring(args, back_end, speakers)
    listed = sorted(set(read_map(args.utt2spk, 1).values()))
    is_enrolled = np.isin(listed, speakers.speakers)

    def score(tests: Array) -> Array:
        scores = np.full((len(tests), len(listed)), LOST_SCORE, np.float32)
        scores[:, is_enrolled] = scoring.all_pairs(tests)
        return scores

    convert_table(
        args, lambda entries: map_vectors(score, entries, args.rspecifier, scoring.tests_per_block), back_end
    )
