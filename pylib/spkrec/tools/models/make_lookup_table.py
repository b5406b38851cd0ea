"""Make LDRL's lookup table: each speaker's average frame.

Example:
  spkrec make-lookup-table --exemplars=1 scp:raw_mfcc.scp data/train/utt2spk ark:lookup.ark

The features must not be mean-normalised. A table of vectors works too. See also train-ldrl.
"""

from collections.abc import Container, Iterator
from dataclasses import asdict

from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.ldrl.lookup import LookupSettings, lookup_table, mean_frame
from spkrec.errors import error_context, require
from spkrec.io.provenance import Step
from spkrec.io.table_writer import TableWriter
from spkrec.io.tables import Table
from spkrec.io.text import read_keys, read_map
from spkrec.io.vectors import check_accounted_for, stack_vectors
from spkrec.log import say
from spkrec.numerics.arrays import Entry
from spkrec.tools.common.options import Args, Parser, from_args
from spkrec.tools.common.scoring_tools import add_lost


def configure(parser: Parser) -> None:
    parser.operand("rspecifier", "table of features, before mean normalisation")
    parser.operand("utt2spk", "the utterances to use, with their speakers")
    parser.operand("wspecifier", "a vector for each speaker")
    parser.settings(LookupSettings)
    add_lost(parser)


def _mean_frames(table: Table, wanted: Container[str]) -> Iterator[Entry]:
    for key, frames in table.with_progress():
        if key in wanted:
            with error_context(f"{table.name}: key {key}"):
                mean = mean_frame(frames)
            yield key, mean


def run(args: Args) -> None:
    settings = from_args(LookupSettings, args)
    table, speaker_of = Table(args.rspecifier), read_map(args.utt2spk, 1)
    keys, means = stack_vectors(_mean_frames(table, speaker_of), table.name)
    check_accounted_for(speaker_of, keys, read_keys(args.lost) | table.lost.keys(), table.name)
    require(keys, f"{table.name} has no features for any utterance of {args.utt2spk}")
    utterances = LabelledEmbeddings.from_names(means, [speaker_of[key] for key in keys], keys)
    with error_context(args.utt2spk):
        entries = lookup_table(utterances, settings)
    with TableWriter(args.wspecifier, origin=(*table.origin, Step(args.tool, asdict(settings)))) as writer:
        for speaker, entry in zip(utterances.speakers, entries.astype(means.dtype), strict=True):
            writer.write(speaker, entry)
    say(f"{len(entries)} speakers, {entries.shape[1]} dimensions")
