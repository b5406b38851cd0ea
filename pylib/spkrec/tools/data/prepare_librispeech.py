"""Make cross-chapter data directories and trials from LibriSpeech.

Example:
  spkrec prepare-librispeech --train=train-clean-100 --test=dev-clean,dev-other LibriSpeech data

See also download-librispeech.
"""

from spkrec.corpora.librispeech import prepare_librispeech
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("corpus", "folders that hold the subsets", "+")
    parser.operand("output", "gets train, enroll, test and trials")
    parser.option("train", "train-clean-100", "subsets to train on, separated by commas")
    parser.option("test", "dev-clean,dev-other", "subsets whose readers are enrolled and tested")
    parser.option("enroll_utterances", 8, "most utterances to enrol, from a reader's first chapter")


def run(args: Args) -> None:
    train, test = (names.replace(",", " ").split() for names in (args.train, args.test))
    prepare_librispeech(args.corpus, train, test, args.enroll_utterances, args.output)
