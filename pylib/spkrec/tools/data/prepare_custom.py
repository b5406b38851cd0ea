"""Make data directories and trials from your own corpus.

Example:
  spkrec prepare-custom my_corpus data

CORPUS holds train, enroll and test, each a Kaldi data directory or a folder of speakers' folders, and
optionally trials. Without trials, every test meets every enrolled speaker. A CORPUS that is itself one such
set is split, and OUTPUT/notes says how. Test audio that is also in train or enroll is an error.
"""

from functools import partial

from spkrec.corpora.custom import prepare_custom, read_set
from spkrec.corpora.embeddings import read_embedded_set
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("corpus", "only read")
    parser.operand("output", "gets train, enroll, test and trials")
    parser.option("base", ".", "where relative paths and commands in wav.scp start", metavar="DIR")
    parser.option(
        "embeddings",
        "",
        "vectors in place of audio: a script in each set, or an extractor's folder",
        metavar="NAME",
    )
    parser.option("max_lost", 0.1, "fail when more than this share of a set has no vector")


def run(args: Args) -> None:
    read = (
        partial(read_embedded_set, names=args.embeddings, max_lost=args.max_lost)
        if args.embeddings
        else read_set
    )
    prepare_custom(args.corpus, args.output, lambda folder: read(folder, args.base))
