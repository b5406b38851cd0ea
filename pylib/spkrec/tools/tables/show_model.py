"""Print a model's kind, sizes and settings.

Example:
  spkrec show-model exp/mfcc/ubm.mdl

copy-table prints the numbers themselves: a model is a Kaldi archive.
"""

import json

from spkrec.io.models import read_model
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("model", "a model file")


def run(args: Args) -> None:
    print(json.dumps(read_model(args.model)[1], indent=2))
