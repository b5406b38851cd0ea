"""Turn a preset, the options and the corpus into the plan that stages follow.

Example:
  spkrec resolve-plan exp/log/settings data exp/plan

Writes lists for the stages to loop over, and a config file for each job. It also sets speakers aside for
calibration, as prepare-training does.
"""

import os

from spkrec.errors import require
from spkrec.pipeline.corpus_facts import survey_corpus
from spkrec.pipeline.options import read_settings, run_options
from spkrec.pipeline.plan import make_plan
from spkrec.pipeline.score_jobs import ScoreJobs
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.planning import add_planning


def configure(parser: Parser) -> None:
    add_planning(parser)
    parser.operand("data", "the folder of the prepared sets")
    parser.operand("output", "a folder")


def run(args: Args) -> None:
    plan = make_plan(run_options(read_settings(args.settings)), args.base)
    train = os.path.abspath(os.path.join(args.data, "train"))
    require(args.dry_run or os.path.isdir(train), f"{train} is missing; run the earlier stages first")
    corpus = survey_corpus(plan.options, args.data, writing=not args.dry_run)
    ScoreJobs(plan, corpus, args.output).add_all().write()
