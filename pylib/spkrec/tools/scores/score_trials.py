"""Score a list of trials.

Example:
  spkrec score-trials plda.mdl scp:enroll.scp data/enroll/utt2spk scp:test.scp trials scores.txt

A trial's model is a speaker of UTT2SPK, or one of its utterances. A trial with a lost side scores -1e9.
See also evaluate and score-speakers.
"""

import numpy as np

from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.errors import error_context
from spkrec.io.lookalikes import require_known
from spkrec.io.tables import Table
from spkrec.io.text import read_keys, read_map
from spkrec.io.trials import read_trials, write_scores
from spkrec.io.vectors import listed_entries, stack_vectors
from spkrec.numerics.arrays import positions
from spkrec.numerics.threads import batched
from spkrec.scoring.trials import LOST_SCORE
from spkrec.tools.common.mapping import say_count
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.scoring_tools import add_enrollment, open_back_end, read_enrollment, start_scoring

_CELLS_AT_ONCE = 1 << 24


def configure(parser: Parser) -> None:
    add_enrollment(parser)
    parser.operand("test", "table of test vectors")
    parser.operand("trials", "lines of `model test`, with or without a label")
    parser.operand("scores", "gets lines of `model test score`, in the trials' order")
    parser.shard()


def _models(args: Args, enrolled: LabelledEmbeddings, wanted: list[str]) -> LabelledEmbeddings:
    speaker_of = read_map(args.utt2spk, 1)
    utterances = set(wanted).difference(speaker_of.values())
    known = [*speaker_of, *speaker_of.values()]
    require_known(utterances, known, f"{args.trials}: {args.utt2spk} has no speaker or utterance")
    if not utterances:
        return enrolled
    alone = [row for row, key in enumerate(enrolled.keys) if key in utterances]
    names = [speaker_of[key] for key in enrolled.keys] + [enrolled.keys[row] for row in alone]
    return LabelledEmbeddings.from_names(np.vstack([enrolled.vectors, enrolled.vectors[alone]]), names)


def run(args: Args) -> None:
    trials = read_trials(args.trials)
    job, jobs = args.shard
    trials = trials[len(trials) * (job - 1) // jobs : len(trials) * job // jobs]
    back_end, table = open_back_end(args.backend), Table(args.test)
    back_end.require_fits(table)
    models = _models(args, read_enrollment(args, back_end), trials.models)
    scoring = start_scoring(args, back_end, models)
    model, scores = positions(trials.models, models.speakers)[trials.model], np.full(len(trials), LOST_SCORE)
    named = listed_entries(table, set(trials.tests), read_keys(args.lost))
    for batch in batched(named, _CELLS_AT_ONCE, lambda entry: entry[1].size):
        keys, tests = stack_vectors(batch, table.name)
        test = positions(trials.tests, keys)[trials.test]
        present = (model >= 0) & (test >= 0)
        with error_context(table.name):
            scores[present] = scoring.listed(tests, model[present], test[present])
    write_scores(args.scores, trials, scores)
    say_count(int((scores > LOST_SCORE).sum()), int((scores <= LOST_SCORE).sum()))
