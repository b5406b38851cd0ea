"""Score a list of trials.

Example:
  spkrec score-trials plda.mdl scp:enroll.scp data/enroll/utt2spk scp:test.scp trials scores.txt

A trial's model is a speaker of UTT2SPK, or one of its utterances. A trial with a lost side scores -1e9.
See also evaluate and score-speakers.
"""

import numpy as np

from spkrec.arrays import positions
from spkrec.errors import blaming
from spkrec.io.lookalikes import require_known
from spkrec.io.tables import Table
from spkrec.io.text import read_keys, read_map
from spkrec.io.trials import read_trials, write_scores
from spkrec.io.vectors import check_accounted_for, read_vectors
from spkrec.log import say
from spkrec.models.labelled import Labelled
from spkrec.scoring.trials import LOST_SCORE
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.scoring_tools import add_enrolment, read_enrolment, start_scoring

GROUP = "Scores and results"


def configure(parser: Parser) -> None:
    add_enrolment(parser)
    parser.operand("test", "table of test vectors")
    parser.operand("trials", "lines of `model test target|nontarget`, or of `1|0 model test`")
    parser.operand("scores", "gets lines of `model test score`, in the trials' order")
    parser.shard()


def _models(args: Args, wanted: list[str]) -> Labelled:
    speaker_of, enrolled = read_map(args.utt2spk, 1), read_enrolment(args)
    utterances = set(wanted).difference(speaker_of.values())
    known = [*speaker_of, *speaker_of.values()]
    require_known(utterances, known, f"{args.trials}: {args.utt2spk} has no speaker or utterance")
    alone = [row for row, key in enumerate(enrolled.keys) if key in utterances]
    names = [speaker_of[key] for key in enrolled.keys] + [enrolled.keys[row] for row in alone]
    return Labelled.from_names(np.vstack([enrolled.vectors, enrolled.vectors[alone]]), names)


def run(args: Args) -> None:
    trials = read_trials(args.trials)
    job, jobs = args.shard
    trials = trials[len(trials) * (job - 1) // jobs : len(trials) * job // jobs]
    models, table = _models(args, trials.models), Table(args.test)
    scoring = start_scoring(args, models)
    keys, tests = read_vectors(table)
    check_accounted_for(trials.tests, keys, read_keys(args.lost), table.name)
    model, test = (
        positions(trials.models, models.speakers)[trials.model],
        positions(trials.tests, keys)[trials.test],
    )
    present = (model >= 0) & (test >= 0)
    model, test, scores = model[present], test[present], np.full(len(trials), LOST_SCORE)
    # Normalising a test costs more than scoring it, and a table may hold many that no trial names.
    is_named = np.zeros(len(tests), bool)
    is_named[test] = True
    with blaming(table.name):
        scores[present] = scoring.listed(tests[is_named], model, (is_named.cumsum(dtype=np.int32) - 1)[test])
    write_scores(args.scores, trials, scores)
    say(f"done {present.sum()}, failed {len(trials) - present.sum()}")
