"""Try LDRL's settings on held-out utterances.

Example:
  spkrec search-ldrl scp:ivectors.scp ark:lookup.ark split/{train,test}/utt2spk search.txt \\
    alpha=0.2,0.8 beta=0.3,0.6 ridge=0.1,0.85,5 latent-size=200,400

Each line has the errors, the tests, the mean log rank of the right speaker, and the settings tried. Split
the training set with hold-out, make the lookup table from the part that trains, and give the lines to
train-ldrl --search.
"""

from spkrec.backends.ldrl.training import LdrlSettings
from spkrec.errors import error_context, require, some
from spkrec.evaluation.ldrl_search import Outcome, best_first, training_cells, try_cell
from spkrec.io.text import read_keys, write_lines
from spkrec.io.vectors import read_labelled
from spkrec.log import progress
from spkrec.tools.common.ldrl_searches import outcome_line, parse_values
from spkrec.tools.common.ldrl_tools import add_training, read_lookup
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    add_training(parser)
    parser.operand("held_out", "utt2spk of other utterances of those speakers")
    parser.operand("output", "the lines to write, best first")
    parser.operand("grid", "NAME=VALUE,VALUE... for any setting but the transform", "+")
    parser.option("top", 1, "an error is a speaker ranked below this", low=1)
    parser.shard()


def run(args: Args) -> None:
    settings, grid = from_args(LdrlSettings, args), dict(map(parse_values, args.grid))
    require(len(grid) == len(args.grid), "the grid names a setting twice")
    lost = read_keys(args.lost)
    train, held_out = (read_labelled(args.rspecifier, name, lost) for name in (args.utt2spk, args.held_out))
    shared = sorted(set(train.keys).intersection(held_out.keys))
    require(not shared, f"{args.held_out} is not held out: {args.utt2spk} also has {some(shared)}")
    lookup = read_lookup(args.lookup, train)
    cells = training_cells(grid)[args.shard.job - 1 :: args.shard.jobs]
    outcomes: list[Outcome] = []
    with error_context(f"{args.utt2spk} and {args.held_out}"):
        for cell in progress(cells, len(cells), "models"):
            outcomes += try_cell(
                train, held_out, lookup, settings=settings, cell=cell, grid=grid, top=args.top
            )
    write_lines(args.output, map(outcome_line, best_first(outcomes)))
