"""The figures and claims of the paper on extended supervectors, remade from our measurements."""

from collections.abc import Iterable

import numpy as np

from spkrec.embedders.supervector import EXTENDED
from spkrec.evaluation.intervals import Estimate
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
_COMPARISONS = (
    ("extended", "supervector", "32.5"),
    ("supervector_standardised", "supervector", ""),
    ("extended", "supervector_standardised", ""),
    ("fusion_extended_oracle", "fusion_supervector_oracle", "16.21"),
    ("fusion_extended", "fusion_supervector", ""),
    ("fusion_extended", "fusion_supervector_standardised", ""),
    ("fusion_extended", "fusion_extended_without_glomm", ""),
)
_PAPER = "the paper's, on NTIMIT"


def _label(feature: str) -> str:
    return {"glomm": "GLOMM-style", "pitch": "pitch", "all": "all"}.get(feature, feature.upper())


def _text(estimate: Estimate | None, digits: int = 2) -> str:
    if estimate is None:
        return "-"
    value, low, high = (f"{number:z.{digits}f}" for number in (estimate.value, *estimate.interval()))
    return f"{value} [{low},\N{NO-BREAK SPACE}{high}]"


def relative_change(errors: Estimate | None, base: Estimate | None) -> Estimate | None:
    """Paired, in per cent of the base's errors. There is none if the base makes no errors."""
    if errors is None or base is None or not base.value:
        return None
    replicates = errors.replicates / np.where(base.replicates > 0, base.replicates, np.nan)
    return Estimate(100 * (errors.value / base.value - 1), 100 * (replicates - 1))


def _mean(estimates: Iterable[Estimate | None]) -> Estimate | None:
    known = [item for item in estimates if item is not None]
    if not known:
        return None
    values, replicates = zip(*known, strict=True)
    mean = Estimate(float(np.mean(values)), np.mean(replicates, axis=0))
    return None if np.isnan(mean.replicates).all() else mean


def _bars(title: str, y_label: str, grid: Grid) -> Plot:
    axes = new_plot(title, "", y_label, (9.2, 3.6))
    width = 0.8 / len(grid)
    for place, (series, estimates) in enumerate(grid.items()):
        known = [(at, item.value, *item.interval()) for at, item in enumerate(estimates.values()) if item]
        at, value, low, high = np.reshape(known, (-1, 4)).T
        at = at - 0.4 + (place + 0.5) * width
        axes.bar(at, value, 0.92 * width, label=series)
        axes.vlines(at, low, high, color="0.2", linewidth=0.8)
        axes.set_xticks(range(len(estimates)), list(estimates))
    axes.set_axisbelow(True)
    axes.grid(axis="y")
    axes.legend(loc="best")
    return rendered(axes)


def _table(corner: str, grid: Grid, digits: int = 2) -> Rows:
    body = [[series, *(_text(item, digits) for item in row.values())] for series, row in grid.items()]
    return [[corner, *next(iter(grid.values()))], *body]


def _grid(errors: Errors, systems: Iterable[str]) -> Grid:
    rows = {system: {_label(name): own.get(system) for name, own in errors.items()} for system in systems}
    groups = [_label(name) for name, own in errors.items() if own.keys() & rows.keys()]
    return {system: {group: row[group] for group in groups} for system, row in rows.items()}


def _changes(errors: Errors, system: str, base: str) -> dict[str, Estimate | None]:
    """By feature, and then their mean."""
    changes = {_label(name): relative_change(own.get(system), own.get(base)) for name, own in errors.items()}
    return changes | {"mean": _mean(changes.values())}


def _reductions(errors: Errors, system: str, base: str) -> dict[str, Estimate | None]:
    changes = _changes(errors, system, base)
    return {name: item and Estimate(-item.value, -item.replicates) for name, item in changes.items()}


def claim_rows(errors: Errors) -> Rows:
    """How many per cent fewer errors one system makes than another, averaged over the features."""
    rows = [["system", "against", "fewer errors (%)", _PAPER]]
    for system, base, paper in _COMPARISONS:
        if mean := _reductions(errors, system, base)["mean"]:
            rows.append([system, base, _text(mean, 1), paper or "-"])
    return rows


def _claims(errors: Errors) -> Section:
    stated = [
        [_label(feature), system, _text(errors[feature][system]), paper]
        for (feature, system), paper in _PAPER_ERRORS.items()
        if system in errors.get(feature, {})
    ]
    text = (
        "Each reduction is relative, paired, and averaged over the features; for fusions, all features "
        "together count as one more. A feature on which the second system makes no errors is left out. "
        "The paper standardises only the extended supervector: supervector_standardised is the control that "
        "tells standardising from extending. extended_small is the extended pitch vector reduced to the "
        "size of the standard one."
    )
    each = {f"{system} against {base}": _reductions(errors, system, base) for system, base, _ in _COMPARISONS}
    tables = [
        claim_rows(errors),
        _table("fewer errors (%), by feature", each, 1),
        [["feature", "system", "error (%)", _PAPER], *stated],
    ]
    return Section("The paper's claims", [text], tables)


def _error_section(title: str, text: str, errors: Errors, drawn: list[str], listed: list[str]) -> Section:
    plot = _bars(title.partition(": ")[2].capitalize(), "identification error (%)", _grid(errors, drawn))
    return Section(title, [text], [_table("error (%)", _grid(errors, drawn + listed))], {title: plot})


def _ablation(errors: Errors) -> Section:
    single = {feature: own for feature, own in errors.items() if "extended" in own}
    grid = {block: _changes(single, f"extended_without_{block}", "extended") for block in EXTENDED}
    title, rows = "Figure 3: one block left out", _table("more errors (%) without", grid, 1)
    for row, paper in zip(rows, [f"mean: {_PAPER}", *_PAPER_ABLATION.values()], strict=True):
        row.append(paper)
    text = "The relative change in the extended supervector's errors. Above zero, the block was of use."
    return Section(title, [text], [rows], {title: _bars("One block left out", "more errors (%)", grid)})


def paper_sections(errors: Errors) -> dict[str, Section]:
    vectors = ["supervector", "supervector_standardised", "extended"]
    fusions = [f"fusion_{name}" for name in vectors]
    return {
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
        "ablation": _ablation(errors),
    }
