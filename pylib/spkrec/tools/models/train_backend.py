"""Train a transform and a scorer on any table of vectors.

Examples:
  spkrec train-backend scp:ivectors.scp data/train/utt2spk plda.mdl
  spkrec train-backend --method=cosine --transform=lda --lda-dim=150 scp:xvector.scp utt2spk cosine.mdl
  spkrec train-backend --method=cosine --transform=nap,length-norm --score-norm=asnorm \\
    scp:supervectors.scp utt2spk nap.mdl

Sizes shrink to what the speakers can support. See also score-trials and score-speakers.
"""

from dataclasses import asdict

from spkrec.backends.back_end import BackEndSettings, CohortSettings, train_back_end
from spkrec.errors import error_context
from spkrec.io.models import made_from, save_model
from spkrec.io.tables import Table
from spkrec.io.text import read_keys
from spkrec.io.vectors import read_labelled
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser, from_args
from spkrec.tools.common.scoring_tools import add_lost


def configure(parser: Parser) -> None:
    parser.operand("rspecifier", "table of vectors")
    parser.operand("utt2spk", "the utterances to train on, with their speakers")
    parser.operand("backend", "the model to write")
    parser.settings(BackEndSettings)
    parser.settings(CohortSettings)
    parser.repeatable("augmented", "vectors of altered copies of the utterances", "RSPECIFIER")
    parser.option("utt2session", "", "recording occasions, whose differences PLDA allows for", metavar="FILE")
    add_lost(parser)


def run(args: Args) -> None:
    settings, cohort, lost = (
        from_args(BackEndSettings, args),
        from_args(CohortSettings, args),
        read_keys(args.lost),
    )
    table = Table(args.rspecifier)
    clean = data = read_labelled(table, args.utt2spk, lost, args.utt2session)
    for name in args.augmented:
        data = data.joined(read_labelled(name, args.utt2spk, lost, args.utt2session), name)
    clean = clean.with_vectors(data.vectors[: len(clean.labels)])  # frees its own copy
    with error_context(args.utt2spk):
        back_end = cohort.normalising(train_back_end(data, settings), clean)
    save_model(args.backend, back_end, asdict(settings) | asdict(cohort) | made_from(table))
    before, after = data.vectors.shape[1], back_end.transform.output_dimension
    say(f"{len(data.labels)} vectors of {len(data.speakers)} speakers; {before} to {after} dimensions")
