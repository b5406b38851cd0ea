"""Train a diagonal universal background model.

Example:
  spkrec train-ubm --num-components=256 scp:feats.scp ubm.mdl

The mixture grows by splitting on a sample of the frames, and then EM passes over the table.
See also compute-stats and convert-model.
"""

from dataclasses import asdict

from spkrec.gmm.ubm import UbmSettings, UbmTrainer
from spkrec.io.models import made_from
from spkrec.pipeline.em_loop import Loop, LoopSettings
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("rspecifier", "table of features")
    parser.operand("ubm", "the model to write")
    parser.settings(UbmSettings)
    parser.settings(LoopSettings)


def run(args: Args) -> None:
    settings, loop = (
        from_args(UbmSettings, args),
        Loop(args.rspecifier, args.ubm, from_args(LoopSettings, args)),
    )
    trainer = UbmTrainer(loop.device)
    state = loop.run(
        trainer, lambda: trainer.start(loop.table.sample, len(loop.table.locations or ()), settings)
    )
    loop.finish(state.gmm, asdict(settings) | {"iterations": args.iterations} | made_from(loop.table))
