"""Train the standardisation and PCA of supervectors on statistics.

Examples:
  spkrec train-supervector-pca --rank=400 ubm.mdl scp:stats.scp extended.mdl
  spkrec train-supervector-pca --blocks=standard --standardise=false ubm.mdl scp:stats.scp standard.mdl
  spkrec train-supervector-pca --method=factor-analysis ubm.mdl scp:stats.scp factors.mdl

The statistics need --order=2. One pass finds the means and deviations, and --iterations more find the
directions; the objective is the share of the variance that they explain. See also extract-supervectors.
"""

from dataclasses import asdict

from spkrec.embedders.supervector_pca import PcaSettings, PcaTrainer, with_first_pass
from spkrec.gmm.mixture import Gmm
from spkrec.io.models import load_model, made_from
from spkrec.log import say
from spkrec.pipeline.em_loop import Loop, LoopSettings
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("ubm", "the UBM that made the statistics")
    parser.operand("rspecifier", "table from compute-stats")
    parser.operand("pca", "the model to write")
    parser.settings(PcaSettings)
    parser.settings(LoopSettings)


def run(args: Args) -> None:
    settings, ubm = from_args(PcaSettings, args), load_model(args.ubm, Gmm)
    loop = Loop(args.rspecifier, args.pca, with_first_pass(from_args(LoopSettings, args)))
    trainer = PcaTrainer(loop.device)
    pca = loop.run(trainer, lambda: trainer.start(loop.table.sample(1), ubm, settings)).result()
    loop.finish(pca, asdict(settings) | {"iterations": args.iterations} | made_from(loop.table))
    say(f"{pca.maker.dimension} to {pca.directions.shape[1]} dimensions")
