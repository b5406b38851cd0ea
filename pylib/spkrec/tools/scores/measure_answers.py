"""Measure how often a system names people rightly or wrongly, and names strangers.

Example:
  spkrec measure-answers calibration.mdl data/enroll data/test out.json all/fusion=scp:llr.scp

Each test goes through the open-set decision twice: with everyone enrolled, and with its own speaker left out,
as a stranger. With 20 speakers or fewer, --system hears up to 500 tests. With more, the table of ratios
stands in, without the enrolled speakers' scores for each other. See also calibrate-speakers and report.
"""

import numpy as np

from spkrec.errors import require
from spkrec.evaluation.answers import NOBODY, Answers, answer_figures, answers_to_llrs
from spkrec.evaluation.measurement_files import write_measurements
from spkrec.evaluation.measurements import Measurement
from spkrec.io.datadir import read_data
from spkrec.io.models import load_model
from spkrec.io.tables import Table
from spkrec.io.vectors import listed_entries, stack_vectors
from spkrec.numerics.arrays import Array, positions, spread
from spkrec.numerics.threads import batched
from spkrec.scoring.calibration import Calibration
from spkrec.scoring.open_set import Strangers
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.scoring_tools import add_systems, named_systems

_BLOCK_SCORES = 1 << 20
_MOST_HEARD, _MOST_SPEAKERS_HEARD = 500, 20


def configure(parser: Parser) -> None:
    parser.operand("calibration", "a model from train-calibration")
    parser.operand("enroll", "the data directory of the enrolment")
    parser.operand("test", "the data directory of the tests")
    add_systems(parser, "RSPECIFIER, from calibrate-speakers", "answers")
    parser.option("system", "", "the trained system that those LLRs are of", metavar="DIR")


def _from_table(table: Table, tests: list[str], truth: Array, enrolled: int, strangers: Strangers) -> Answers:
    """A lost test gets no name."""
    answers = Answers(np.full(len(tests), NOBODY), np.zeros(len(tests), bool))
    row_of = {key: row for row, key in enumerate(tests)}
    for batch in batched(listed_entries(table, row_of, set()), _BLOCK_SCORES, lambda entry: entry[1].size):
        keys, llrs = stack_vectors(batch, table.name)
        require(llrs.shape[1] == enrolled, f"{table.name} scores {llrs.shape[1]} speakers, not {enrolled}")
        rows = [row_of[key] for key in keys]
        answers.named[rows], answers.named_as_stranger[rows] = answers_to_llrs(llrs, truth[rows], strangers)
    return answers


def run(args: Args) -> None:
    require(len(args.systems) == 1, "a calibration belongs to one system; name only that one")
    ((feature, name, rspecifier),) = named_systems(args)
    enroll, test = read_data(args.enroll), read_data(args.test)
    speakers, tests = sorted(set(enroll.speaker_of.values())), sorted(test.speaker_of)
    is_heard = args.system and len(speakers) <= _MOST_SPEAKERS_HEARD
    tests = spread(tests, _MOST_HEARD) if is_heard else tests
    owners = [test.speaker_of[key] for key in tests]
    truth = positions(owners, speakers)
    if is_heard:
        from spkrec.system.api import System
        from spkrec.system.rehearsal import rehearse

        answers = rehearse(System(args.system), enroll, test.subset(tests), speakers)
    else:
        strangers = load_model(args.calibration, Calibration).strangers
        answers = _from_table(Table(rspecifier), tests, truth, len(speakers), strangers)
    note = (
        f"What the system answers to {len(tests)} tests, with {len(speakers)} speakers enrolled and its "
        "default threshold. For strangers_named, each test is asked again with its own speaker left out"
    )
    measurement = Measurement(args.protocol, feature, name, answer_figures(answers, truth, owners))
    write_measurements(args.output, [measurement], {args.protocol: note})
