"""Enrol speakers by MAP adaptation of the UBM.

Example:
  spkrec compute-stats --order=2 ubm.mdl scp:enroll_feats.scp ark:stats.ark
  spkrec enroll-gmms ubm.mdl ark:stats.ark data/enroll/utt2spk speakers.mdl

Adapting variances needs statistics of order 2. See also score-gmms.
"""

from dataclasses import asdict

from spkrec.gmm.adaptation import MapSettings
from spkrec.gmm.gmm_ubm import enroll
from spkrec.gmm.mixture import Gmm
from spkrec.io.models import load_model, save_model
from spkrec.io.provenance import as_json
from spkrec.io.tables import Table
from spkrec.io.text import read_keys, read_map
from spkrec.io.vectors import listed_entries
from spkrec.log import say
from spkrec.tools.common.options import Args, Parser, from_args
from spkrec.tools.common.scoring_tools import add_lost


def configure(parser: Parser) -> None:
    parser.operand("ubm", "the UBM that made the statistics")
    parser.operand("rspecifier", "table from compute-stats")
    parser.operand("utt2spk", "the utterances to enrol from, with their speakers")
    parser.operand("speakers", "the model to write")
    parser.settings(MapSettings)
    add_lost(parser)


def run(args: Args) -> None:
    settings, table, speaker_of = (
        from_args(MapSettings, args),
        Table(args.rspecifier),
        read_map(args.utt2spk, 1),
    )
    listed = listed_entries(table, speaker_of, read_keys(args.lost))
    models = enroll(load_model(args.ubm, Gmm), listed, speaker_of, settings)
    save_model(
        args.speakers, models, asdict(settings) | {"made_from": as_json(table.origin[:-1])}
    )  # it scores features
    say(f"enrolled {len(models.enrolled)} of {len(models.speakers)} speakers")
