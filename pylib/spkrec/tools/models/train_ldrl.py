"""Train an LDRL back end on any table of vectors.

Examples:
  spkrec train-ldrl scp:ivectors.scp ark:lookup.ark data/train/utt2spk ldrl.mdl
  spkrec train-ldrl --anchors=table --latent-size=1800 scp:ivectors.scp ark:lookup.ark utt2spk paper.mdl

Logs the objective after each iteration. With --anchors=table, the model scores only its training speakers.
See also make-lookup-table, search-ldrl, encode-ldrl and score-speakers.
"""

from dataclasses import asdict, replace

from spkrec.backends.back_end import CohortSettings
from spkrec.backends.ldrl.training import LdrlSettings, train_ldrl
from spkrec.errors import error_context
from spkrec.io.models import made_from, save_model
from spkrec.io.tables import Table
from spkrec.io.text import read_keys
from spkrec.io.vectors import read_labelled
from spkrec.log import say
from spkrec.tools.common.ldrl_searches import changes_text, read_outcomes
from spkrec.tools.common.ldrl_tools import add_training, read_lookup
from spkrec.tools.common.options import Args, Parser, from_args


def configure(parser: Parser) -> None:
    add_training(parser)
    parser.settings(CohortSettings)
    parser.operand("backend", "the model to write")
    parser.option("search", "", "from search-ldrl: its best settings replace those here", metavar="FILE")


def run(args: Args) -> None:
    settings, cohort = from_args(LdrlSettings, args), from_args(CohortSettings, args)
    if args.search:
        best = read_outcomes(args.search)[0]
        settings = replace(settings, **best.changes)
        say(
            f"the search chose {changes_text(best)}: {best.errors} errors in {best.tests} held-out utterances"
        )
    table = Table(args.rspecifier)
    data = read_labelled(table, args.utt2spk, read_keys(args.lost))
    lookup = read_lookup(args.lookup, data)
    with error_context(args.utt2spk):
        back_end = train_ldrl(
            data, lookup, settings, lambda step, value: say(f"iteration {step}: objective {value:.8g}")
        )
        back_end = cohort.normalising(back_end, data)
    save_model(args.backend, back_end, asdict(settings) | asdict(cohort) | made_from(table))
    say(f"{len(data.labels)} vectors of {len(data.speakers)} speakers; h = {settings.latent_size}")
