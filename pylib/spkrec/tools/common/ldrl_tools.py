"""What LDRL's tools share: the operands of training, the lookup table and the encoder."""

from collections.abc import Callable

from spkrec.backends.back_end import BackEnd
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.ldrl.model import Ldrl
from spkrec.backends.ldrl.training import LdrlSettings, entries_of
from spkrec.errors import SpkrecError, error_context
from spkrec.io.models import StoredModel
from spkrec.io.tables import Table
from spkrec.io.vectors import read_vectors
from spkrec.numerics.arrays import Array
from spkrec.tools.common.options import Parser
from spkrec.tools.common.scoring_tools import add_lost


def add_training(parser: Parser) -> None:
    parser.operand("rspecifier", "table of vectors")
    parser.operand("lookup", "table with a vector for each speaker, as from make-lookup-table")
    parser.operand("utt2spk", "the utterances to train on, with their speakers")
    parser.settings(LdrlSettings)
    add_lost(parser)


def read_lookup(rspecifier: str, data: LabelledEmbeddings) -> dict[str, Array]:
    table = Table(rspecifier)
    lookup = dict(zip(*read_vectors(table), strict=True))
    with error_context(table.name):
        entries_of(lookup, data.speakers)
    return lookup


def encoder_of(stored: StoredModel[BackEnd]) -> Callable[[Array], Array]:
    back_end = stored.model
    if not isinstance(model := back_end.scorer, Ldrl):
        raise SpkrecError(f"{stored.name}: not an LDRL model; make one with train-ldrl")
    return lambda vectors: model.encode(back_end.transform.apply(vectors))
