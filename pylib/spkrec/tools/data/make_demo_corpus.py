"""Synthesise a small corpus of distinct voices.

Example:
  spkrec make-demo-corpus --seed=1 corpus

Writes train, enroll and test as folders of speakers' folders, for egs/custom. The voices are synthetic.
"""

from spkrec.corpora.synthetic import DemoSettings, write_demo_corpus
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("output", "a folder")
    parser.settings(DemoSettings)


def run(args: Args) -> None:
    write_demo_corpus(args.output, from_args(DemoSettings, args))
