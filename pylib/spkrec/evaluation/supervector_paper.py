"""The figures and claims of the paper on extended supervectors, remade from our measurements."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from spkrec.embedders.supervector import EXTENDED
from spkrec.evaluation.comparisons import as_text, fewer_errors, mean_of, more_errors, verdict
from spkrec.evaluation.intervals import Estimate
from spkrec.evaluation.names import readable_name
from spkrec.evaluation.page import Section
from spkrec.evaluation.plots import Plot, new_plot, rendered
from spkrec.evaluation.tables import Rows

Errors = dict[str, dict[str, Estimate]]  # by feature, then by system
Grid = dict[str, dict[str, Estimate | None]]  # by series, then by group

# What the paper's text states, on NTIMIT. Its other values appear only as bars.
_PAPER_ERRORS = {
    ("mfcc", "extended"): "3.05",
    ("mfcc", "extended_without_means"): "3.55",
    ("pitch", "extended_small"): "28.41",
}
_PAPER_ABLATION = dict(zip(EXTENDED, ("4.88", "-0.08", "0.98", "16.11", "1.01"), strict=True))
_FUSED = ("gmm_ubm", "ivector_plda", "extended")
# A system, what it is set against, what the paper finds, and the features, where it is not all of them.
_COMPARISONS = (
    ("extended", "supervector", "32.5"),
    ("supervector_standardised", "supervector", ""),
    ("extended", "supervector_standardised", ""),
    ("fusion_extended_oracle", "fusion_supervector_oracle", "16.21"),
    ("fusion_extended", "fusion_supervector", ""),
    ("fusion_extended", "fusion_supervector_standardised", ""),
    ("fusion_extended", "fusion_extended_without_glomm", ""),
    ("ivector_plda", "extended", "fewer", "mfcc", "plp"),
    ("extended", "ivector_plda", "fewer", "ssc", "glomm", "pitch"),
    ("ivector_plda", "extended_small", "fewer", "pitch"),
    ("fusion_extended_oracle", "ivector_plda", "fewer"),
    ("fusion_extended", "ivector_plda", ""),
    ("fusion_extended_oracle", "best_single", "fewer"),
    ("fusion_extended", "best_single", ""),
    ("fusion_extended_with_network", "fusion_extended", "future work"),
    ("fusion_extended_with_network", "pretrained_plda", "future work"),
    ("extended_factor_analysis", "extended", "future work"),
)
_PAPER = "the paper's, on NTIMIT"


def _label(feature: str) -> str:
    return {"glomm": "GLOMM-style", "pitch": "pitch", "all": "all"}.get(feature, feature.upper())


def _bars(title: str, y_label: str, grid: Grid) -> Plot:
    axes = new_plot(title, "", y_label, (9.2, 3.6))
    width = 0.8 / len(grid)
    for place, (series, estimates) in enumerate(grid.items()):
        known = [(at, item.value, *item.interval()) for at, item in enumerate(estimates.values()) if item]
        at, value, low, high = np.reshape(known, (-1, 4)).T
        at = at - 0.4 + (place + 0.5) * width
        axes.bar(at, value, 0.92 * width, label=readable_name("all", series))
        axes.vlines(at, low, high, color="0.2", linewidth=0.8)
        axes.set_xticks(range(len(estimates)), list(estimates))
    bottom, top = axes.get_ylim()
    axes.set_ylim(max(bottom, -100), min(top, 100))
    axes.set_axisbelow(True)
    axes.grid(axis="y")
    axes.legend(loc="best")
    return rendered(axes)


def _table(corner: str, grid: Grid, digits: int = 2) -> Rows:
    body = [[series, *(as_text(item, digits) for item in row.values())] for series, row in grid.items()]
    return [[corner, *next(iter(grid.values()))], *body]


def _grid(errors: Errors, systems: Iterable[str]) -> Grid:
    rows = {system: {_label(name): own.get(system) for name, own in errors.items()} for system in systems}
    groups = [_label(name) for name, own in errors.items() if own.keys() & rows.keys()]
    return {system: {group: row[group] for group in groups} for system, row in rows.items()}


def _by_feature(
    compare: Callable[[Estimate | None, Estimate | None], Estimate | None],
    errors: Errors,
    system: str,
    base: str,
) -> dict[str, Estimate | None]:
    """And then their mean."""
    changes = {_label(name): compare(own.get(system), own.get(base)) for name, own in errors.items()}
    return changes | {"mean": mean_of(changes.values())}


def _with_references(errors: Errors) -> Errors:
    """Adds what a fusion must beat: the best of its parts, chosen on the tests, and the network alone."""
    parts = {feature: [own[name] for name in _FUSED if name in own] for feature, own in errors.items()}
    parts["all"] = [part for own in parts.values() for part in own]
    known = {feature: dict(own) for feature, own in errors.items() if feature not in ("network", "own")}
    for feature, own in known.items():
        if parts[feature]:
            own["best_single"] = min(parts[feature], key=lambda part: part.value)
    if "all" in known:
        known["all"] |= errors.get("network", {})
    return known


def _gains(errors: Errors, system: str, base: str, features: list[str]) -> dict[str, Estimate | None]:
    """On the features that a claim is about, or on all if it names none."""
    known = _with_references(errors)
    chosen = {name: own if name in features or not features else {} for name, own in known.items()}
    return _by_feature(fewer_errors, chosen, system, base)


def claim_rows(errors: Errors) -> Rows:
    """How many per cent fewer errors one system makes than another, averaged over the features."""
    rows = [["system", "against", "fewer errors (%)", _PAPER, "verdict"]]
    for system, base, paper, *features in _COMPARISONS:
        if mean := _gains(errors, system, base, features)["mean"]:
            named = ", ".join(_label(name) for name in features if name in errors)
            against = f"{base}, with {named}" if named else base
            rows.append([system, against, as_text(mean, 1), paper or "-", verdict(mean)])
    return rows


def _claims(errors: Errors) -> Section:
    stated = [
        [_label(feature), system, as_text(errors[feature][system]), paper]
        for (feature, system), paper in _PAPER_ERRORS.items()
        if system in errors.get(feature, {})
    ]
    text = (
        "Each reduction is relative, paired, and averaged over the features; for fusions, all features "
        "together count as one more. A feature on which the second system makes no errors is left out. "
        "The paper standardises only the extended supervector: supervector_standardised is the control that "
        "tells standardising from extending. extended_small is the extended pitch vector reduced to the "
        "size of the standard one. best_single is the best of a fusion's parts on these tests."
    )
    each = {
        f"{system} against {base}": row
        for system, base, _, *features in _COMPARISONS
        if (row := _gains(errors, system, base, features))["mean"]
    }
    tables = [
        claim_rows(errors),
        *([_table("fewer errors (%), by feature", each, 1)] if each else []),
        [["feature", "system", "error (%)", _PAPER], *stated],
    ]
    return Section("The paper's claims", [text], tables)


def _error_section(title: str, text: str, errors: Errors, drawn: list[str], listed: list[str]) -> Section:
    plot = _bars(title.partition(": ")[2].capitalize(), "identification error (%)", _grid(errors, drawn))
    return Section(title, [text], [_table("error (%)", _grid(errors, drawn + listed))], {title: plot})


def _ablation(errors: Errors) -> Section:
    single = {feature: own for feature, own in errors.items() if "extended" in own}
    grid = {
        block: _by_feature(more_errors, single, f"extended_without_{block}", "extended") for block in EXTENDED
    }
    title, rows = "Figure 3: one block left out", _table("more errors (%) without", grid, 1)
    for row, paper in zip(rows, [f"mean: {_PAPER}", *_PAPER_ABLATION.values()], strict=True):
        row.append(paper)
    text = "The relative change in the extended supervector's errors. Above zero, the block was of use."
    return Section(title, [text], [rows], {title: _bars("One block left out", "more errors (%)", grid)})


def paper_sections(errors: Errors, protocol: str) -> dict[str, Section]:
    vectors = ["supervector", "supervector_standardised", "extended"]
    fusions = [f"fusion_{name}" for name in vectors]
    sections = {
        "claims": _claims(errors),
        "representations": _error_section(
            "Figure 1: representations",
            "Each is scored by PLDA, but for the GMM-UBM.",
            errors,
            ["ivector_plda", *vectors],
            ["gmm_ubm"],
        ),
        "fusions": _error_section(
            "Figure 2: fusions",
            "GMM-UBM, i-vector and one kind of supervector. The weights are fitted on other speakers; those "
            "marked oracle are fitted on the test trials, as in the paper.",
            errors,
            fusions,
            [*(f"{name}_oracle" for name in fusions), "fusion_extended_without_glomm"],
        ),
    }
    if any("extended_without_means" in own for own in errors.values()):
        sections["ablation"] = _ablation(errors)
    return {
        name: replace(item, title=f"{item.title}, protocol {protocol}") for name, item in sections.items()
    }
