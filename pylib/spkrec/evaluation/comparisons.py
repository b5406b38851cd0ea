"""Paired comparisons of two systems' errors, for testing a paper's claims."""

from collections.abc import Iterable

import numpy as np

from spkrec.evaluation.intervals import Estimate


def as_text(estimate: Estimate | None, digits: int = 2) -> str:
    if estimate is None:
        return "-"
    value, low, high = (f"{number:z.{digits}f}" for number in (estimate.value, *estimate.interval()))
    return f"{value} [{low},\N{NO-BREAK SPACE}{high}]"


def more_errors(errors: Estimate | None, base: Estimate | None) -> Estimate | None:
    """In per cent of the base's errors. There is no such figure if the base makes none."""
    if errors is None or base is None or not base.value:
        return None
    replicates = errors.replicates / np.where(base.replicates > 0, base.replicates, np.nan)
    return Estimate(100 * (errors.value / base.value - 1), 100 * (replicates - 1))


def fewer_errors(errors: Estimate | None, base: Estimate | None) -> Estimate | None:
    change = more_errors(errors, base)
    return change and Estimate(-change.value, -change.replicates)


def mean_of(estimates: Iterable[Estimate | None]) -> Estimate | None:
    known = [item for item in estimates if item is not None]
    if not known:
        return None
    values, replicates = zip(*known, strict=True)
    mean = Estimate(float(np.mean(values)), np.mean(replicates, axis=0))
    return None if np.isnan(mean.replicates).all() else mean


def verdict(lead: Estimate | None) -> str:
    """On the claim that a lead is above zero, by its 95% interval."""
    if lead is None:
        return "-"
    low, high = lead.interval()
    if low > 0:
        return "holds"
    return "reversed" if high < 0 else "not shown"
