"""Make data directories and trials from VoxCeleb1 and its official lists.

Example:
  spkrec prepare-voxceleb --task=identification voxceleb1 data

Verification reads veri_test2.txt or veri_test.txt, and identification iden_split.txt.
"""

from spkrec.corpora.voxceleb import LISTS, prepare_voxceleb
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("corpus", "holds wav/, or dev/wav/ and test/wav/")
    parser.operand("output", "gets train, enroll, test and trials")
    parser.option("task", "verification", "which of the official lists to follow", choices=tuple(LISTS))
    parser.option("list", "", "the task's list, if it is not in CORPUS", metavar="FILE")


def run(args: Args) -> None:
    prepare_voxceleb(args.corpus, args.task, args.list, args.output)
