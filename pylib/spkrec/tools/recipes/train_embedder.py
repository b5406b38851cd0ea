"""Train an embedder of your own, from its file in spkrec/embedders.

Example:
  spkrec train-embedder --module=frame_means --settings='{"size": 8}' scp:feats.scp utt2spk embedder.mdl

The file has a frozen dataclass `Model` with the method `extract`, and a function `train` that gives one.
See also apply-embedder.
"""

import json

from spkrec.errors import SpkrecError, require
from spkrec.io.model_kinds import embedder_module
from spkrec.io.models import made_from, save_model
from spkrec.io.tables import Table
from spkrec.io.text import read_map
from spkrec.io.vectors import listed_entries
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("rspecifier", "table of features")
    parser.operand("utt2spk", "the utterances to train on, with their speakers")
    parser.operand("embedder", "the model to write")
    parser.option("module", "", "the file's name, without .py")
    parser.option("settings", "{}", "keyword arguments of its `train`, as a JSON object")


def run(args: Args) -> None:
    module, table, speaker_of = (
        embedder_module(args.module),
        Table(args.rspecifier),
        read_map(args.utt2spk, 1),
    )
    try:
        settings = json.loads(args.settings)
    except ValueError as error:
        raise SpkrecError(f"--settings is not JSON: {error}") from None
    require(isinstance(settings, dict), "--settings is not a JSON object")
    model = module.train(listed_entries(table, speaker_of, set()), speaker_of, **settings)
    save_model(args.embedder, model, settings | made_from(table))
