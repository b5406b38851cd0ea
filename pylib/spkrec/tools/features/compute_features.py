"""Audio to model-ready frames: features, deltas, normalisation and VAD at once.

Example:
  spkrec compute-features --num-ceps=20 --center --cmn-window=300 scp:wav.scp ark,scp:feats.ark,feats.scp

The same as augment-audio, compute-mfcc, compute-vad, add-deltas, apply-cmvn and select-voiced-frames, in
one pass.
"""

from spkrec.features.augment import Augmentation
from spkrec.features.frontend import FrontEnd
from spkrec.io.model_kinds import stored_values
from spkrec.io.provenance import Step
from spkrec.tools.common.audio_tools import add_audio_tables, map_audio
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    add_audio_tables(parser)
    parser.option("subsample", 1, "in the end, keep every n-th frame", low=1)
    parser.settings(FrontEnd)
    parser.settings(Augmentation)


def run(args: Args) -> None:
    front_end = from_args(FrontEnd, args)
    map_audio(
        args,
        front_end.rate,
        front_end.analyse,
        lambda raw: front_end.finish(raw)[:: args.subsample],
        from_args(Augmentation, args),
        Step(args.tool, stored_values(front_end) | {"subsample": args.subsample}),
    )
