"""Group a table of embeddings by voice, and write utt2spk.

Example:
  spkrec cluster-vectors scp:embeddings.scp utt2spk

It is the clustering of `spkrec cluster`, whose defaults suit the default network's embeddings of whole
utterances. See also extract-embeddings and make-turns.
"""

from spkrec.diarization.grouping import group_by_voice
from spkrec.diarization.settings import GroupingSettings
from spkrec.errors import error_context
from spkrec.io.tables import Table
from spkrec.io.text import write_map
from spkrec.io.vectors import read_vectors
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    parser.operand("rspecifier", "embeddings: ark:FILE or scp:FILE")
    parser.operand("utt2spk", "gets each key's group: speaker1, speaker2 and so on")
    parser.settings(GroupingSettings)


def run(args: Args) -> None:
    settings, table = from_args(GroupingSettings, args), Table(args.rspecifier)
    keys, vectors = read_vectors(table)
    with error_context(table.name):
        groups = group_by_voice(vectors, settings)
    write_map(args.utt2spk, dict(zip(keys, groups, strict=True)))
    say(f"{len(keys)} utterances of {len(set(groups))} speakers")
