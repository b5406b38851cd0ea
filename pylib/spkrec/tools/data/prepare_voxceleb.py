"""Make data directories and trials from VoxCeleb1 and its official lists.

Examples:
  spkrec prepare-voxceleb --task=identification voxceleb1 data
  spkrec prepare-voxceleb --train-corpus=voxceleb2 --trials=hard voxceleb1 data

The trials are VoxCeleb1-O (veri_test2.txt), -E (list_test_all2.txt) or -H (list_test_hard2.txt), or the
uncleaned list of the same name without the 2. Identification reads iden_split.txt.
"""

from spkrec.corpora.voxceleb import TASKS, TRIAL_LISTS, prepare_identification, prepare_verification
from spkrec.errors import require
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("corpus", "holds wav/, or dev/wav/ and test/wav/")
    parser.operand("output", "gets train, enroll, test and trials")
    parser.option("task", "verification", "which of the official protocols to follow", choices=TASKS)
    parser.option("trials", "original", "which list of verification trials", choices=tuple(TRIAL_LISTS))
    parser.option("list", "", "the task's list, if it is not in CORPUS", metavar="FILE")
    parser.option("train_corpus", "", "train on this VoxCeleb2, which holds dev/aac/", metavar="DIR")


def run(args: Args) -> None:
    if args.task == "verification":
        prepare_verification(args.corpus, args.train_corpus, args.trials, args.list, args.output)
        return
    is_plain = not args.train_corpus and args.trials == "original"
    require(is_plain, "--train-corpus and --trials are for --task=verification")
    prepare_identification(args.corpus, args.list, args.output)
