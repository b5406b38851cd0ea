"""Train a diagonal universal background model.

Example:
  spkrec train-ubm --num-components=256 scp:feats.scp ubm.mdl

The mixture grows by splitting on a sample of the frames, and then EM passes over the table.
See also compute-stats and convert-model.
"""

from dataclasses import asdict

from spkrec.models.ubm import UbmSettings, UbmTrainer
from spkrec.tools.common.options import Args, Parser, chosen
from spkrec.training.driver import Loop, LoopSettings

GROUP = "Models"


def configure(parser: Parser) -> None:
    parser.operand("rspecifier", "table of features")
    parser.operand("ubm", "the model to write")
    parser.settings(UbmSettings)
    parser.settings(LoopSettings)


def run(args: Args) -> None:
    settings, loop = chosen(UbmSettings, args), Loop(args.rspecifier, args.ubm, chosen(LoopSettings, args))
    trainer = UbmTrainer(loop.device)
    state = loop.run(
        trainer, lambda: trainer.start(loop.table.sample, len(loop.table.locations or ()), settings)
    )
    loop.finish(state.gmm, asdict(settings) | {"iterations": args.iterations})
