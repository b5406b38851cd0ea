"""Plots, each as SVG for the page, and as PDF and PNG for a paper."""

import base64
import io
import warnings
from statistics import NormalDist

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from spkrec.evaluation.measurements import Measurement
from spkrec.evaluation.names import readable_name
from spkrec.numerics.arrays import Array

matplotlib.rcParams.update(
    {
        "svg.fonttype": "none",
        "svg.hashsalt": "spkrec",
        "text.parse_math": False,
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "grid.alpha": 0.3,
    }
)

# Each format's bytes in base64, by its suffix.
Plot = dict[str, str]

# Left out of the files, so that the same plot gives the same bytes.
_STAMPS = {"svg": ("Creator", "Date", "Format", "Type"), "pdf": ("CreationDate",), "png": ("Software",)}
_DET_TICKS = np.array([0.1, 0.5, 2, 5, 10, 20, 40, 60])


def new_plot(title: str, x_label: str, y_label: str, size: tuple[float, float] = (4.6, 3.6)) -> Axes:
    """Margins are fixed, because working them out costs more than the drawing."""
    width, height = size
    axes = Figure(figsize=size).add_axes((0.65 / width, 0.5 / height, 1 - 0.8 / width, 1 - 0.85 / height))
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.set_title(title, y=1.01, fontsize=10)
    return axes


def saved(figure: Figure, suffix: str) -> bytes:
    content = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # a name in another script
        figure.savefig(content, format=suffix, dpi=200, metadata=dict.fromkeys(_STAMPS[suffix]))
    return content.getvalue()


def rendered(axes: Axes) -> Plot:
    assert isinstance(axes.figure, Figure)
    return {suffix: base64.b64encode(saved(axes.figure, suffix)).decode() for suffix in _STAMPS}


def _name(item: Measurement) -> str:
    return readable_name(item.feature, item.system)


def _probit(shares: Array) -> Array:
    return np.array([NormalDist().inv_cdf(share) for share in shares.clip(1e-6, 1 - 1e-6)])


def det_plot(group: list[Measurement]) -> Plot:
    axes = new_plot("Detection error trade-off", "false alarms (%)", "misses (%)")
    for item in group:
        axes.plot(*map(_probit, item.curves["det"]), label=_name(item))
    ticks, labels = _probit(_DET_TICKS / 100), [f"{tick:g}" for tick in _DET_TICKS]
    limits = tuple(_probit(np.array([0.0005, 0.8])))
    axes.set(xticks=ticks, yticks=ticks, xticklabels=labels, yticklabels=labels, xlim=limits, ylim=limits)
    axes.grid()
    axes.legend(loc="upper right", fontsize=8)
    return rendered(axes)


def cmc_plot(group: list[Measurement]) -> Plot:
    axes = new_plot("Cumulative match characteristic", "rank", "right speaker within that rank (%)")
    for item in group:
        found = item.curves["cmc"]
        axes.plot(np.arange(1, len(found) + 1), found, marker=".", clip_on=False, label=_name(item))
    axes.set_ylim(top=100)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid()
    axes.legend(loc="lower right", fontsize=8)
    return rendered(axes)


def calibration_plot(item: Measurement) -> Plot:
    axes = new_plot(
        f"Cost of decisions by {_name(item)}", "log odds of a target, before listening", "normalised cost"
    )
    log_odds, actual, least = item.curves["bayes"]
    axes.plot(log_odds, actual, label="at the LLRs' own threshold")
    axes.plot(log_odds, least, "--", label="at the best threshold (oracle)")
    axes.set_ylim(0, 1.2)
    axes.grid()
    axes.legend(loc="upper right")
    return rendered(axes)


def histogram_plot(item: Measurement) -> Plot:
    axes = new_plot(f"Scores of {_name(item)}", "score", "share of each kind of trial (%)")
    for counts, label in zip(item.curves["histogram"], ("targets", "non-targets"), strict=True):
        axes.stairs(
            100 * counts / max(1, counts.sum()),
            item.curves["histogram_edges"],
            fill=True,
            alpha=0.55,
            label=label,
        )
    axes.margins(y=0.2)
    axes.set_ylim(top=min(100, axes.get_ylim()[1]))
    axes.legend(loc="upper left", ncols=2)
    return rendered(axes)
