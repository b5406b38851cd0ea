"""Convert a diagonal GMM or a PLDA model from or to Kaldi's file.

Examples:
  spkrec convert-model final.dubm ubm.mdl
  spkrec convert-model --to=kaldi backend.mdl plda

Of a back end only the PLDA model goes to Kaldi; transform-vectors gives the vectors that it expects.
"""

from spkrec.backends.back_end import BackEnd
from spkrec.backends.plda import Plda
from spkrec.errors import SpkrecError
from spkrec.gmm.mixture import Gmm
from spkrec.io.kaldi_models import read_kaldi_model, write_kaldi_model
from spkrec.io.models import read_model, save_model
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("input", "a model")
    parser.operand("output", "the converted model")
    parser.option("to", "spkrec", "whose format to write", choices=("spkrec", "kaldi"))
    parser.option("binary", True, "write Kaldi's binary form, not its text form")


def run(args: Args) -> None:
    if args.to == "spkrec":
        save_model(args.output, read_kaldi_model(args.input))
        return
    model, _ = read_model(args.input)
    model = model.scorer if isinstance(model, BackEnd) else model
    if not isinstance(model, Gmm | Plda):
        raise SpkrecError(f"{args.input}: only a GMM or a PLDA model can go to Kaldi")
    write_kaldi_model(args.output, model, binary=args.binary)
