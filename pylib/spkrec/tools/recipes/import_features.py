"""Take a data directory's utterances from ready-made features.

Example:
  spkrec import-features --source=mine/feats.scp --lost=exp/mine/test/lost data/test exp/mine/test/feats.scp

The features are not copied. An utterance that they lack is lost.
"""

import os

from spkrec.errors import error_context, require
from spkrec.io.files import is_input_pipe
from spkrec.io.lookalikes import lookalike_hint
from spkrec.io.provenance import write_lost
from spkrec.io.specifiers import parse_location
from spkrec.io.text import read_map, write_map
from spkrec.tools.common.losses import account_for_losses, add_losses
from spkrec.tools.common.options import Args, Parser


def configure(parser: Parser) -> None:
    parser.operand("data", "a Kaldi data directory")
    parser.operand("script", "the feats.scp to write")
    parser.option("source", "", "a script of features, or a folder with SET/feats.scp", metavar="PATH")
    parser.option("set", "", "the SET; by default, the data directory's name")
    add_losses(parser)


def _anchored(place: str, script: str) -> str:
    """A relative path is looked for from the script's folder, and then from those above it."""
    name, folder = parse_location(place).name, os.path.dirname(os.path.abspath(script))
    if is_input_pipe(place) or os.path.isabs(name):
        return place
    while not os.path.exists(os.path.join(folder, name)):
        require(folder != os.path.dirname(folder), f"{name} is not in the script's folder, or one above it")
        folder = os.path.dirname(folder)
    return os.path.join(folder, place)


def run(args: Args) -> None:
    source = args.source
    if os.path.isdir(source):
        source = os.path.join(source, args.set or os.path.basename(args.data), "feats.scp")
    places, utterances = read_map(source), read_map(os.path.join(args.data, "utt2spk"), 1)
    with error_context(source):
        found = {key: _anchored(places[key], source) for key in utterances if key in places}
    hint = lookalike_hint(utterances, places)
    require(found, f"{source} has none of the keys of {os.path.abspath(args.data)}/utt2spk{hint}")
    lost = {key: f"{source} lacks it" for key in utterances if key not in found}
    if args.lost:
        account_for_losses(args, lost, len(found))
    write_lost(args.script, lost)
    write_map(args.script, found)
