"""Join a front end, a way to make vectors and a back end, for pack-system.

Examples:
  spkrec pack-branch --config=front_end.conf ubm.mdl nap.mdl branch.mdl
  spkrec pack-branch --config=front_end.conf --ubm=ubm.mdl --frame-weight=0.5 ivectors.mdl plda.mdl branch.mdl

Give the front end's options as compute-features had them, and likewise those of compute-stats or
extract-mean-supervectors. See also pack-system.
"""

import numpy as np

from spkrec.corpora.synthetic import Voice, speak
from spkrec.embedders.embedder import Embedder, ReducedStatistics
from spkrec.embedders.ivector import Extractor
from spkrec.embedders.mean_supervector import MeanSupervectors, MeanSupervectorSettings
from spkrec.embedders.neural.xvector import Network
from spkrec.embedders.onnx_embedder import OnnxEmbedder
from spkrec.embedders.supervector_pca import SupervectorPca
from spkrec.errors import error_context, require
from spkrec.features.frontend import FrontEnd
from spkrec.gmm.mixture import Gmm
from spkrec.io.audio import FULL_SCALE
from spkrec.io.models import load_model, read_model, save_model
from spkrec.system.recogniser import Branch
from spkrec.tools.common.options import Args, Parser, from_args
from spkrec.tools.common.scoring_tools import open_back_end


def configure(parser: Parser) -> None:
    parser.operand(
        "model", "a UBM for mean supervectors, an i-vector extractor, a PCA or an x-vector network"
    )
    parser.operand("backend", "a model from train-backend or train-ldrl, trained on its vectors")
    parser.operand("branch", "the model to write")
    parser.option("ubm", "", "that an extractor or a PCA was trained with", metavar="FILE")
    parser.option("frame_weight", 1.0, "of their statistics", low=1e-6, high=1000)
    parser.settings(MeanSupervectorSettings)
    parser.settings(FrontEnd)


def _embedder(args: Args) -> Embedder:
    model, _ = read_model(args.model)
    if isinstance(model, Gmm):
        return MeanSupervectors(model, from_args(MeanSupervectorSettings, args))
    if isinstance(model, Network | OnnxEmbedder):
        return model
    require(isinstance(model, Extractor | SupervectorPca), f"{args.model}: this kind makes no vectors")
    require(args.ubm, f"{args.model} takes statistics, so name its UBM with --ubm")
    order = 1 if isinstance(model, Extractor) else 2
    return ReducedStatistics(load_model(args.ubm, Gmm), order, args.frame_weight, model)


def run(args: Args) -> None:
    branch = Branch(from_args(FrontEnd, args), _embedder(args), open_back_end(args.backend).model)
    with error_context(f"the front end, {args.model} and {args.backend} do not fit together"):
        random = np.random.default_rng(0)
        babble = (FULL_SCALE * speak(Voice.draw(random), 2, random)).astype(np.float32)
        vector = branch.embed(branch.front_end.extract([babble])[0])
        branch.model(branch.back_end.transform.apply(vector)[0], 1)
    save_model(args.branch, branch)
