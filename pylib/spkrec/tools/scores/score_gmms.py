"""Score every test against every speaker's GMM.

Example:
  spkrec score-gmms speakers.mdl scp:test_feats.scp ark:scores.ark

Each test gets a vector with each speaker's mean log-likelihood ratio per frame, in the C locale's order. A
speaker whose every utterance was lost scores -1e9. See also enroll-gmms and measure-identification.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from spkrec.gmm.gmm_ubm import SpeakerGmms
from spkrec.io.models import open_model
from spkrec.numerics.arrays import Entry
from spkrec.scoring.trials import LOST_SCORE
from spkrec.tools.common.mapping import add_tables, convert_table
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("speakers", "a model from enroll-gmms")
    add_tables(parser, "test features", "scores")
    parser.option(
        "top", 5, "the UBM's best components of each frame, over which both likelihoods are summed", low=1
    )


def run(args: Args) -> None:
    stored = open_model(args.speakers, SpeakerGmms)
    models = stored.model

    def score(entries: Iterable[Entry]) -> Iterator[Entry]:
        for key, llrs in models.score(entries, args.top):
            scores = np.full(len(models.speakers), LOST_SCORE, np.float32)
            scores[models.enrolled] = llrs
            yield key, scores

    convert_table(args, score, stored, {"top": args.top})
