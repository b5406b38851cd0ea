"""Keep the frames that a VAD table marks.

Example:
  spkrec select-voiced-frames scp:feats.scp ark,s,cs:vad.ark ark:voiced.ark

An utterance with no voiced frame is named and left out. See also compute-vad.
"""

from spkrec.errors import require
from spkrec.io.provenance import Step
from spkrec.io.tables import KeyedTable, Table
from spkrec.log import say
from spkrec.tools.common.mapping import add_output, open_output, say_count
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("features", "table of features")
    parser.operand("vad", "table from compute-vad, read by key")
    add_output(parser, "voiced frames")


def run(args: Args) -> None:
    features, silent = Table(args.features, args.shard), 0
    origin = (*features.origin, Step(args.tool, {}))
    with open_output(args, origin) as writer, KeyedTable(args.vad) as decisions:
        writer.lost |= features.lost
        for key, frames in features.with_progress():
            voiced = decisions[key] != 0
            require(
                frames.ndim == 2 and voiced.shape == frames.shape[:1],
                f"key {key}: {args.features} has the shape {frames.shape}, but {args.vad} has {voiced.shape}",
            )
            if voiced.any():
                writer.write(key, frames[voiced])
            else:
                say(f"warning: key {key}: silent: no frame holds speech")
                writer.lost[key] = "silent: no frame holds speech"
                silent += 1
    say_count(len(writer), silent + features.failed)
