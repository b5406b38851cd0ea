"""What the tools that score and measure share."""

from dataclasses import replace
from typing import Any

from spkrec.backends.back_end import BackEnd
from spkrec.backends.labelled import LabelledEmbeddings
from spkrec.backends.plda import Plda
from spkrec.backends.transforms import Transform
from spkrec.errors import error_context, require
from spkrec.io.models import StoredModel, open_model
from spkrec.io.tables import Table
from spkrec.io.text import read_keys
from spkrec.io.vectors import read_labelled, stack_vectors
from spkrec.scoring.scores import Scoring
from spkrec.tools.common.options import Args, Parser


def add_lost(parser: Parser) -> None:
    parser.repeatable("lost", "utterances that have no entry, beside those in the tables' own .lost files")


def add_enrollment(parser: Parser) -> None:
    parser.operand("backend", "a model from train-backend, or a PLDA model from convert-model")
    parser.operand("enroll", "table of enrolment vectors, one per utterance")
    parser.operand("utt2spk", "the enrolment utterances' speakers")
    parser.option(
        "cohort", "", "other speakers' vectors, for S-norm in place of the back end's", metavar="RSPECIFIER"
    )
    parser.option("cohort_top", 0, "adaptive S-norm over this many closest of them; 0 takes all")
    parser.option("cohort_size", 2000, "most cohort vectors to read, evenly spread")
    add_lost(parser)


def open_back_end(name: str) -> StoredModel[BackEnd]:
    stored: StoredModel[Any] = open_model(name)
    if isinstance(plda := stored.model, Plda):
        return replace(stored, model=BackEnd(Transform(len(plda.mean), ()), plda))
    require(isinstance(stored.model, BackEnd), f"{name}: not a back end; make one with train-backend")
    return stored


def read_enrollment(args: Args, stored: StoredModel[BackEnd]) -> LabelledEmbeddings:
    table = Table(args.enroll)
    stored.require_fits(table)
    return read_labelled(table, args.utt2spk, read_keys(args.lost))


def start_scoring(args: Args, stored: StoredModel[BackEnd], speakers: LabelledEmbeddings) -> Scoring:
    back_end = stored.model
    require(args.cohort or not args.cohort_top, "--cohort-top needs --cohort")
    if args.cohort:
        table = Table(args.cohort)
        stored.require_fits(table)
        _, vectors = stack_vectors(table.sample(max(args.cohort_size, 0)), table.name)
        with error_context(f"{args.backend} on {args.cohort}"):
            back_end = back_end.with_cohort(vectors, args.cohort_top)
    with error_context(f"{args.backend} on {args.enroll}"):
        return Scoring(back_end, speakers)


def add_systems(parser: Parser, scores: str, protocol: str) -> None:
    parser.operand("output", "measurements for `spkrec report`, as JSON")
    parser.operand("systems", f"FEATURE/SYSTEM={scores}", "+")
    parser.option("protocol", protocol, "its name in the results")


def add_calibrated(parser: Parser) -> None:
    parser.repeatable("calibrated", "a system whose scores are log-likelihood ratios", "SYSTEM")


def named_systems(args: Args) -> list[tuple[str, str, str]]:
    """Each system's feature, name and scores."""
    systems = []
    for word in args.systems:
        name, _, scores = word.partition("=")
        feature, _, system = name.partition("/")
        require(feature and system and scores, f"'{word}': write FEATURE/SYSTEM=SCORES")
        systems.append((feature, system, scores))
    return systems
