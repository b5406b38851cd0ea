"""Our accuracies beside those that Huang and others (2021) print."""

import re

import numpy as np

from spkrec.evaluation.intervals import Estimate
from spkrec.evaluation.measurements import Measurement
from spkrec.evaluation.page import Section
from spkrec.evaluation.plots import Plot, new_plot, rendered
from spkrec.evaluation.tables import Rows, with_interval
from spkrec.numerics.arrays import Array

# By protocol: the tables that the figures come from, and the metric.
_SOURCES = {
    "timit120": ("Tables 4 and 7: TIMIT, 120 speakers", "id_error"),
    "timit630": ("Tables 4 and 9: TIMIT, 630 speakers", "id_error"),
    "apollo": ("Table 10: Apollo, 183 speakers, top five", "top5_error"),
}
_ACCURACIES = {
    "gmm_ubm": {"timit120": "95.00", "timit630": "90.79"},
    "ivector_plda": {"timit630": "90.95"},
    "elm": {"timit120": "96.67"},
    "ldl": {"timit120": "98.13", "timit630": "98.89"},
    "lrl": {"timit120": "97.12", "timit630": "97.20"},
    "ldrl": {
        "timit120": "99.79",
        "timit630": "99.21",
        "apollo": "83.33 on Eval; 91.15 on Dev, its training set",
    },
    "ldrl_xvector": {"timit120": "99.47", "timit630": "99.15"},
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


def _accuracy_rows(protocol: str, group: list[Measurement], description: str) -> Rows:
    source, metric = _SOURCES[protocol]
    rows = [[protocol, f"ours: {description}", f"the paper's, from {source}"]]
    for item in group:
        error = item.figures[metric]
        ours = with_interval(metric, Estimate(100 - error.value, 100 - error.replicates))
        rows.append([item.system, ours, _ACCURACIES.get(item.system, {}).get(protocol, "")])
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


def _grid_plots(group: list[Measurement]) -> dict[str, Plot]:
    """From systems named like 256x100. Both maps share one scale of colour."""
    cells = {
        (int(match[1]), int(match[2])): 100 - item.figures["id_error"].value
        for item in group
        if (match := re.fullmatch(r"([0-9]+)x([0-9]+)", item.system))
    }
    if not cells:
        return {}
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
        "is a control."
    )
    tables = [
        _accuracy_rows(protocol, group, descriptions.get(protocol, ""))
        for protocol, group in groups.items()
        if protocol in _SOURCES
    ]
    return Section("Beside the paper", [text], tables, _grid_plots(groups.get("grid", [])))
