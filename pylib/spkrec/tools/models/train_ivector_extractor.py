"""Train an i-vector extractor on statistics.

Example:
  spkrec train-ivector-extractor --rank=100 ubm.mdl scp:stats.scp extractor.mdl

EM with minimum divergence, from a randomised SVD. See also compute-stats and extract-ivectors.
"""

from dataclasses import asdict

from spkrec.embedders.ivector_em import ExtractorSettings, ExtractorTrainer
from spkrec.gmm.mixture import Gmm
from spkrec.io.models import load_model, made_from
from spkrec.pipeline.em_loop import Loop, LoopSettings
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("ubm", "the UBM that made the statistics")
    parser.operand("rspecifier", "table from compute-stats")
    parser.operand("extractor", "the model to write")
    parser.settings(ExtractorSettings)
    parser.settings(LoopSettings)


def run(args: Args) -> None:
    settings, ubm = from_args(ExtractorSettings, args), load_model(args.ubm, Gmm)
    loop = Loop(args.rspecifier, args.extractor, from_args(LoopSettings, args))
    trainer = ExtractorTrainer(loop.device)
    extractor = loop.run(trainer, lambda: trainer.start(loop.table.sample, ubm, settings))
    loop.finish(extractor, asdict(settings) | {"iterations": args.iterations} | made_from(loop.table))
