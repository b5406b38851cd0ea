"""Make data directories and trials from your own corpus.

Example:
  spkrec prepare-custom my_corpus data

CORPUS holds train, enroll and test, each a Kaldi data directory or a folder of speakers' folders, and
optionally trials. Without trials, every test meets every enrolled speaker.
"""

from spkrec.corpora.custom import prepare_custom
from spkrec.tools.common.options import Args, Parser

GROUP = "Data directories"


def configure(parser: Parser) -> None:
    parser.operand("corpus", "only read")
    parser.operand("output", "gets train, enroll, test and trials")
    parser.option("base", ".", "where relative paths and commands in wav.scp start", metavar="DIR")


def run(args: Args) -> None:
    prepare_custom(args.corpus, args.output, args.base)
