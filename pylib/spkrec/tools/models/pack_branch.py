"""Join a front end, an embedder and a back end, for pack-system.

Examples:
  spkrec pack-branch backend.mdl branch.mdl
  spkrec pack-branch --config=front_end.conf --ubm=ubm.mdl --frame-weight=0.5 ivectors.mdl plda.mdl branch.mdl

A back end records the features and the models that it was made from, so it needs no options. Options must
agree with that record, and stand in for it where the features did not come from compute-features as a file.
See also pack-system.
"""

from dataclasses import fields

import numpy as np

from spkrec.corpora.synthetic import Voice, speak
from spkrec.embedders.mean_supervector import MeanSupervectorSettings
from spkrec.errors import error_context
from spkrec.features.frontend import FrontEnd
from spkrec.io.audio import FULL_SCALE
from spkrec.io.models import save_model
from spkrec.system.packing import pack_branch
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.scoring_tools import open_back_end

_RECORDED = [
    "frame_weight",
    *(item.name for kind in (MeanSupervectorSettings, FrontEnd) for item in fields(kind)),
]


def configure(parser: Parser) -> None:
    parser.operand("model", "the embedder, if it has moved: a UBM, an extractor, a PCA or a network", "?")
    parser.operand("backend", "a model from train-backend or train-ldrl, trained on its vectors")
    parser.operand("branch", "the model to write")
    parser.usage = "%(prog)s [options] [MODEL] BACKEND BRANCH"
    parser.option("ubm", "", "that an extractor or a PCA was trained with", metavar="FILE")
    parser.option("frame_weight", 1.0, "of their statistics", low=1e-6, high=1000)
    parser.settings(MeanSupervectorSettings)
    parser.settings(FrontEnd)
    parser.set_defaults(**dict.fromkeys(_RECORDED))  # tells an option that was given from one that was not


def run(args: Args) -> None:
    given = {name: value for name in _RECORDED if (value := getattr(args, name)) is not None}
    branch, channel = pack_branch(args.model or "", open_back_end(args.backend), args.ubm, given)
    if isinstance(branch.front_end, FrontEnd):
        with error_context(f"the front end, the embedder and {args.backend} do not fit together"):
            random = np.random.default_rng(0)
            babble = (FULL_SCALE * speak(Voice.draw(random), 2, random)).astype(np.float32)
            vector = branch.embed(branch.front_end.extract([babble])[0])
            branch.model(branch.back_end.transform.apply(vector)[0], 1)
    save_model(args.branch, branch, {"channel": channel})
