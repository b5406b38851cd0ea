"""Draw seven speakers before and after LDRL, and list the search, for the report.

Example:
  spkrec describe-ldrl ldrl.mdl scp:train.scp train/utt2spk scp:test.scp test/utt2spk ldrl.json

See also report --section.
"""

from collections.abc import Callable

import numpy as np

from spkrec.errors import error_context, require
from spkrec.evaluation.comparisons import as_text
from spkrec.evaluation.latent_plot import before_and_after, spread_within_speakers
from spkrec.evaluation.page import Section, write_section
from spkrec.io.vectors import read_labelled
from spkrec.numerics.arrays import Array
from spkrec.tools.common.ldrl_searches import changes_text, read_outcomes
from spkrec.tools.common.ldrl_tools import encoder_of
from spkrec.tools.common.options import Args, Parser
from spkrec.tools.common.scoring_tools import open_back_end

_SHOWN = 5


def configure(parser: Parser) -> None:
    parser.operand("backend", "a model from train-ldrl")
    for name in ("train", "test"):
        parser.operand(name, f"table of the {name} vectors")
        parser.operand(f"{name}_utt2spk", "their speakers")
    parser.operand("section", "the JSON to write")
    parser.option("name", "", "of the protocol, for the heading")
    parser.option("search", "", "from search-ldrl", metavar="FILE")


def run(args: Args) -> None:
    stored = open_back_end(args.backend)
    encode = encoder_of(stored)
    train = read_labelled(args.train, args.train_utt2spk, set())
    test = read_labelled(args.test, args.test_utt2spk, set())
    require(
        set(train.speakers) & set(test.speakers), f"{args.test_utt2spk} has no speaker who was trained on"
    )
    with error_context(args.backend):
        plots = before_and_after(train, test, encode)
    section = Section(f"Inside LDRL, protocol {args.name}" if args.name else "Inside LDRL", plots=plots)
    if args.search:
        outcomes = read_outcomes(args.search)
        section.paragraphs.append(
            f"The best and worst of {len(outcomes)} settings, on {outcomes[0].tests} training utterances "
            "that were held out of LDRL but not of the extractor. The first is the one used."
        )
        rows = [[changes_text(item), str(item.errors), f"{item.log_rank:.4f}"] for item in outcomes]
        section.tables.append([["settings", "errors", "mean log rank"], *rows[:_SHOWN], *rows[_SHOWN:][-1:]])
    section.paragraphs.append(
        "The plots follow the paper's Figure 2. Vectors have unit length, on the principal axes of these "
        "speakers' training vectors, at one scale. Dots trained the model, and crosses are tests. "
        "The second plot includes the model's transform, which by default has WCCN."
    )
    views: dict[str, Callable[[Array], Array]] = {
        "as given": np.asarray,
        "after the transform": stored.model.transform.apply,
        "after LDRL": encode,
    }
    spreads = [[name, as_text(spread_within_speakers(train, test, view), 1)] for name, view in views.items()]
    header = [
        "vectors of all speakers",
        "tests' squared distance from their own speaker (% of that from any)",
    ]
    section.tables.append([header, *spreads])
    write_section(args.section, section)
