"""Run one job's share of an EM iteration.

Training tools launch this themselves when they are given --cmd.

See also train-ubm and train-ivector-extractor.
"""

from spkrec.io.models import load_model, save_model
from spkrec.io.tables import Table
from spkrec.numerics.devices import CPU, DeviceSettings
from spkrec.numerics.trainer import Checkpoint
from spkrec.pipeline.em_loop import find_trainer
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("trainer", "such as gmm.ubm.UbmTrainer")
    parser.operand("checkpoint", "the model so far")
    parser.operand("rspecifier", "the training data")
    parser.operand("sums", "the file to write")
    parser.shard()
    parser.settings(DeviceSettings)


def run(args: Args) -> None:
    trainer = find_trainer(args.trainer, from_args(DeviceSettings, args).open())
    state = load_model(args.checkpoint, Checkpoint).state
    entries = Table(args.rspecifier, args.shard).with_progress()
    save_model(args.sums, CPU.holding(trainer.accumulate(state, trainer.blocks(state, entries))))
