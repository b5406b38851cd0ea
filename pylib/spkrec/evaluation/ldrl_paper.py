"""Our accuracies beside those that Huang and others (2021) print."""

import re

import numpy as np

from spkrec.evaluation.comparisons import as_text, fewer_errors, mean_of, verdict
from spkrec.evaluation.intervals import Estimate
from spkrec.evaluation.measurements import Measurement
from spkrec.evaluation.page import Section
from spkrec.evaluation.plots import Plot, new_plot, rendered
from spkrec.evaluation.tables import Rows
from spkrec.numerics.arrays import Array

# By protocol: the tables that the figures come from, and the metric.
_SOURCES = {
    "timit120": ("Tables 4 and 7: TIMIT, 120 speakers", "id_error"),
    "timit630": ("Tables 4 and 9: TIMIT, 630 speakers", "id_error"),
    "apollo": ("Table 10: Apollo, 183 speakers, top five", "top5_error"),
}
_ACCURACIES = {
    "timit120": {
        "gmm_ubm": 95.00,
        "clstm": 96.31,
        "elm_fusion": 96.67,
        "uai": 97.42,
        "ldl": 98.13,
        "lrl": 97.12,
        "ldrl_xvector": 99.47,
        "ldrl": 99.79,
    },
    "timit630": {
        "gmm_ubm": 90.79,
        "ivector_plda": 90.95,
        "clstm": 95.13,
        "vae": 96.51,
        "uai": 97.10,
        "ldl": 98.89,
        "lrl": 97.20,
        "ldrl_xvector": 99.15,
        "ldrl": 99.21,
    },
    "apollo": {
        "ldrl": 83.33,
        "the challenge's baseline, on Eval": 47.00,
        "LDRL on Dev, its training set": 91.15,
        "the challenge's baseline, on Dev": 58.17,
    },
}
_ON_ANY_VECTORS = ("elm", "ldl", "lrl", "ldrl_random_table")
# For each kind of vector: LDRL, and then cosine scoring, PLDA and its other rivals on the same vectors.
_RIVALS = {
    "ldrl": (
        "ivector_cosine",
        "ivector_plda",
        "elm",
        "ldl",
        "lrl",
        "ldrl_random_table",
        "ldrl_eq12",
        "gmm_ubm",
    ),
    "ldrl_extended": ("extended_cosine", "extended", *(f"{name}_extended" for name in _ON_ANY_VECTORS)),
    "ldrl_pretrained": (
        "pretrained_cosine",
        "pretrained_plda",
        *(f"{name}_pretrained" for name in _ON_ANY_VECTORS),
    ),
    "ldrl_tuned": ("ivector_cosine", "ivector_plda", "ldrl"),
    "ldrl_tuned_extended": ("extended_cosine", "extended", "ldrl_extended"),
    "ldrl_tuned_pretrained": ("pretrained_cosine", "pretrained_plda", "ldrl_pretrained"),
}
_GRID_RANKS = [100, 200, 300, 400]
_GRID = {  # Table 3, by the UBM's size
    16: [91.67, 90.21, 85.00, 83.54],
    32: [97.50, 96.04, 91.00, 78.75],
    64: [98.54, 98.33, 98.13, 92.08],
    128: [99.38, 98.33, 98.54, 97.08],
    256: [99.79, 99.58, 98.96, 98.13],
    512: [100, 99.58, 99.17, 98.54],
    1024: [100, 99.58, 99.17, 97.50],
}


def _errors(group: list[Measurement], metric: str) -> dict[str, Estimate]:
    """By system. Tables of a user's own keep their feature's name, so as not to pass for ours."""
    return {("own/" if item.feature == "own" else "") + item.system: item.figures[metric] for item in group}


def _accuracy_rows(protocol: str, group: list[Measurement], description: str) -> Rows:
    """A row for each of our systems, and then for each of the paper's that this run lacks."""
    source, metric = _SOURCES[protocol]
    errors, printed = _errors(group, metric), _ACCURACIES[protocol]
    header = [protocol, f"ours: {description}", f"the paper's, from {source}"]
    rows = [[*header, "LDRL's lead, in points", "the paper's lead", "LDRL is better"]]
    for system in errors | printed:
        error, paper = errors.get(system), printed.get(system)
        ours = as_text(Estimate(100 - error.value, 100 - error.replicates)) if error else "not run"
        row = [system, ours, f"{paper:.2f}" if paper else "", "", "", ""]
        if error and system != "ldrl" and "ldrl" in errors:
            lead = error.minus(errors["ldrl"])
            row[3:] = as_text(lead), f"{printed['ldrl'] - paper:.2f}" if paper else "", verdict(lead)
        rows.append(row)
    return rows


def _rival_rows(protocol: str, group: list[Measurement]) -> Rows:
    errors = _errors(group, "id_error")
    rows = [[protocol, "error (%)", "against", "its error (%)", "LDRL's fewer errors (%)", "LDRL is better"]]
    for system, rivals in _RIVALS.items():
        for rival in (name for name in rivals if name in errors and system in errors):
            gain = as_text(fewer_errors(errors[system], errors[rival]), 1)
            lead = errors[rival].minus(errors[system])
            rows.append([system, as_text(errors[system]), rival, as_text(errors[rival]), gain, verdict(lead)])
    return rows


def _heat_map(title: str, sizes: list[int], ranks: list[int], accuracy: Array, least: float) -> Plot:
    axes = new_plot(title, "rank of the i-vectors", "Gaussians in the UBM")
    shades = (accuracy - least) / max(100 - least, 1)
    axes.pcolormesh(shades, cmap="viridis", vmin=0, vmax=1)
    for (row, column), value in np.ndenumerate(accuracy):
        colour = "black" if shades[row, column] > 0.5 else "white"
        axes.text(column + 0.5, row + 0.5, f"{value:.2f}", ha="center", va="center", color=colour)
    axes.set_xticks(np.arange(len(ranks)) + 0.5, map(str, ranks))
    axes.set_yticks(np.arange(len(sizes)) + 0.5, map(str, sizes))
    axes.invert_yaxis()
    return rendered(axes)


def _grid_errors(group: list[Measurement]) -> dict[tuple[int, int], Estimate]:
    """By the UBM's size and the rank, from systems named like 256x100."""
    return {
        (int(match[1]), int(match[2])): item.figures["id_error"]
        for item in group
        if (match := re.fullmatch(r"([0-9]+)x([0-9]+)", item.system))
    }


def _trend_rows(errors: dict[tuple[int, int], Estimate]) -> Rows:
    """Section 4.4's two trends, each as the gap between the grid's edges."""
    sizes, ranks = (sorted(set(values)) for values in zip(*errors, strict=True))
    trends = {
        f"{sizes[-1]} Gaussians beat {sizes[0]}": [((sizes[-1], rank), (sizes[0], rank)) for rank in ranks],
        f"rank {ranks[0]} beats {ranks[-1]}": [((size, ranks[0]), (size, ranks[-1])) for size in sizes],
    }
    printed = {
        (size, rank): value
        for size, row in _GRID.items()
        for rank, value in zip(_GRID_RANKS, row, strict=True)
    }
    rows = [["grid, on the split of timit120", "mean lead, in points", "the paper's Table 3", "verdict"]]
    for claim, every_pair in trends.items():
        pairs = [
            (better, worse)
            for better, worse in every_pair
            if better != worse and {better, worse} <= errors.keys()
        ]
        if lead := mean_of(errors[worse].minus(errors[better]) for better, worse in pairs):
            paper = np.mean(
                [printed.get(better, np.nan) - printed.get(worse, np.nan) for better, worse in pairs]
            )
            rows.append([claim, as_text(lead), "" if np.isnan(paper) else f"{paper:.2f}", verdict(lead)])
    return rows


def _grid_plots(errors: dict[tuple[int, int], Estimate]) -> dict[str, Plot]:
    """Both maps share one scale of colour."""
    cells = {cell: 100 - error.value for cell, error in errors.items()}
    sizes, ranks = (sorted(set(values)) for values in zip(*cells, strict=True))
    ours = np.array([[cells.get((size, rank), np.nan) for rank in ranks] for size in sizes])
    printed = np.array(list(_GRID.values()))
    least = min(np.nanmin(ours), printed.min())
    maps = {
        "LDRL's accuracy (%): ours": (sizes, ranks, ours),
        "LDRL's accuracy (%): the paper's Table 3, on TIMIT": (list(_GRID), _GRID_RANKS, printed),
    }
    return {title: _heat_map(title, *grid, least) for title, grid in maps.items()}


def comparison(groups: dict[str, list[Measurement]], descriptions: dict[str, str]) -> Section:
    text = (
        "Accuracy in per cent, so here higher is better. The paper's figures are copied from Huang and "
        "others (2021), who take the baselines' from earlier work. Ours are comparable with them only if "
        "this run's corpus is theirs. ldrl_eq12 scores against the paper's targets, and ldrl_random_table "
        "is a control. Leads are paired; a claim holds, or is reversed, where the interval leaves out zero."
    )
    tables, plots = [], {}
    for protocol, group in groups.items():
        if protocol in _SOURCES:
            tables.append(_accuracy_rows(protocol, group, descriptions.get(protocol, "")))
        elif cells := _grid_errors(group):
            tables.append(_trend_rows(cells))
            plots = _grid_plots(cells)
        else:
            tables.append(_rival_rows(protocol, group))
    paragraphs = [text] if plots or groups.keys() & _SOURCES.keys() else []
    paragraphs += [
        f"The paper has no figures for the protocol {protocol} ({descriptions.get(protocol, '')}), so "
        "LDRL is set against the other systems on the same vectors, with paired intervals."
        for protocol in groups
        if protocol not in (*_SOURCES, "grid")
    ]
    title = f"The paper's claims, protocol {' and '.join(groups)}"
    return Section(title, paragraphs, [rows for rows in tables if len(rows) > 1], plots)
