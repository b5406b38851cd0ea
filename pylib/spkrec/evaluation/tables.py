"""Measurements as rows of text. A table's first row is its header."""

from collections.abc import Iterable
from itertools import combinations

from spkrec.evaluation.intervals import Estimate
from spkrec.evaluation.measurements import Measurement
from spkrec.io.text import aligned

Rows = list[list[str]]


def _numbers(estimate: Estimate) -> list[str]:
    return [f"{value:.4f}" for value in (estimate.value, *estimate.interval())]


def with_interval(metric: str, estimate: Estimate, sign: str = "") -> str:
    digits = 3 if metric.endswith(("dcf", "cllr")) else 2
    value, low, high = (f"{number:{sign}.{digits}f}" for number in (estimate.value, *estimate.interval()))
    return f"{value} [{low}, {high}]"


def by_protocol(measurements: Iterable[Measurement]) -> dict[str, list[Measurement]]:
    groups: dict[str, list[Measurement]] = {}
    for item in measurements:
        groups.setdefault(item.protocol, []).append(item)
    return groups


def result_rows(measurements: list[Measurement]) -> Rows:
    return [["protocol", "feature", "system", "metric", "value", "low", "high"]] + [
        [item.protocol, item.feature, item.system, metric, *_numbers(estimate)]
        for item in measurements
        for metric, estimate in item.figures.items()
    ]


def difference_rows(measurements: list[Measurement]) -> Rows:
    """Every pair of systems that share a protocol and a feature: `system` minus `against`."""
    return [["protocol", "feature", "system", "against", "metric", "value", "low", "high"]] + [
        [
            one.protocol,
            one.feature,
            one.system,
            other.system,
            metric,
            *_numbers(estimate.minus(other.figures[metric])),
        ]
        for one, other in combinations(measurements, 2)
        if (one.protocol, one.feature) == (other.protocol, other.feature)
        for metric, estimate in one.figures.items()
        if metric in other.figures
    ]


def first_figure(item: Measurement) -> float:
    return next(iter(item.figures.values())).value


def protocol_table(group: list[Measurement], *, against_best: bool = False) -> Rows:
    """One protocol's systems, a row each; optionally with the paired gap to the best on the first metric."""
    metrics = list(dict.fromkeys(metric for item in group for metric in item.figures))
    rows = [["feature", "system", *metrics]] + [
        [item.feature, item.system]
        + [
            with_interval(metric, item.figures[metric]) if metric in item.figures else ""
            for metric in metrics
        ]
        for item in group
    ]
    if against_best and len(group) > 1 and all(metrics[0] in item.figures for item in group):
        best = min(group, key=first_figure)
        rows[0].append(f"{metrics[0]} above the best")
        for row, item in zip(rows[1:], group, strict=True):
            gap = item.figures[metrics[0]].minus(best.figures[metrics[0]])
            row.append("best" if item is best else with_interval(metrics[0], gap, "+"))
    return rows


def uselessness(measurements: list[Measurement]) -> list[str]:
    """A Cllr of 1 is that of a system that always answers "no evidence"."""
    costs = {
        f"{item.feature}/{item.system}": item.figures["cllr"].value
        for item in measurements
        if "cllr" in item.figures
    }
    return [
        f"The system {name} is of no use: its Cllr is {cllr:.2f}, and over 1 its LLRs mislead more than they "
        "inform. Train on more speakers, and on audio like the tests'."
        for name, cllr in costs.items()
        if cllr > 1
    ]


def as_tsv(rows: Rows) -> list[str]:
    return ["\t".join(" ".join(cell.split()) for cell in row) for row in rows]


def summary(measurements: list[Measurement], remarks: list[str]) -> list[str]:
    """The results for a terminal."""
    lines = []
    for protocol, group in by_protocol(measurements).items():
        header, *body = protocol_table(group)
        rows = [["protocol", *header], *([protocol, *row] for row in body)]
        lines += [*aligned(rows), ""]
    return [*lines, "Rates and errors are per cent, with 95% intervals over speakers.", *remarks]
