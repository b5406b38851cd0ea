"""Fail unless a recipe's options define a system that can be trained here.

Example:
  spkrec check-plan exp/log/settings

It needs no data, so a mistake shows before the first stage.
"""

from spkrec.pipeline.options import read_settings, run_options
from spkrec.pipeline.plan import make_plan
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.planning import add_planning


def configure(parser: Parser) -> None:
    add_planning(parser)


def run(args: Args) -> None:
    plan = make_plan(run_options(read_settings(args.settings)), args.base)
    if plan.needs_torch:
        from spkrec.numerics.devices import import_torch

        import_torch()
