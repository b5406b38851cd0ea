"""Make data directories from TIMIT or NTIMIT.

Example:
  spkrec prepare-timit --protocol=timit120 /corpora/timit data/timit120

Protocols:
  timit630  every speaker; tests on SA2
  timit120  dialect region 1, and region 4 in sorted order up to 120 speakers; tests on SI and SA2
  sa        every speaker; tests on SA1 and SA2

The other sentences train and enrol. Keys are like fcjf0_sa1. A speaker who lacks sentences, or a file with a
damaged header, is named in OUTPUT/incomplete, and the rest goes on.

With --folds, the protocol chooses only the speakers. OUTPUT/fold1 and so on each test on other sentences and
train on the rest, and OUTPUT/train and OUTPUT/test hold every sentence, for the folds to share features.
"""

from spkrec.corpora.timit import PROTOCOLS, prepare_timit
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("corpus", "a folder with TRAIN and TEST somewhere below it; only read")
    parser.operand("output", "gets train, test, spk2region and incomplete")
    parser.option("protocol", "timit630", "the split", choices=tuple(PROTOCOLS))
    parser.option("folds", 0, "test on every sentence, in this many turns; 0 for none", low=0, high=10)
    parser.option("test_seconds", 0.0, "keep this much of each test's middle; 0 keeps all", low=0)


def run(args: Args) -> None:
    prepare_timit(args.corpus, args.output, PROTOCOLS[args.protocol], args.folds, args.test_seconds)
