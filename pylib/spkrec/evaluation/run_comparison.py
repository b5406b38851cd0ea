"""Finished runs of recipes side by side: the settings that differ, and paired gaps to the first."""

import os
import zlib
from pathlib import Path
from typing import NamedTuple

from spkrec.errors import require
from spkrec.evaluation.intervals import Estimate
from spkrec.evaluation.measurement_files import MEASUREMENTS, read_measurements
from spkrec.evaluation.measurements import Measurement
from spkrec.evaluation.tables import Rows, by_protocol, with_interval
from spkrec.io.text import read_lines

# These change where and how fast a recipe runs, and not its results.
_MACHINE_OPTIONS = ("nj", "cmd", "device")
_TEST_LISTS = ("trials", "test/utt2spk", "*/test/utt2spk")
# Stands for each run's first system, where the runs call it by different names.
_LEADING = ("each run's", "first system")

Key = tuple[str, str, str, str]


class FinishedRun(NamedTuple):
    name: str
    settings: dict[str, str]
    measurements: list[Measurement]
    protocols: dict[str, str]
    tests: list[int]  # checksums of the lists of tests

    @classmethod
    def read(cls, work: str) -> "FinishedRun":
        measured, settings = os.path.join(work, "exp", MEASUREMENTS), Path(work, "exp/log/settings")
        require(os.path.isfile(measured), f"{work}: it lacks exp/{MEASUREMENTS}; run its recipe to the end")
        lines = read_lines(str(settings)) if settings.is_file() else ()
        lists = [path for pattern in _TEST_LISTS for path in sorted(Path(work, "data").glob(pattern))]
        tests = [zlib.crc32(path.read_bytes()) for path in lists]
        return cls(
            work, dict(line.partition("=")[::2] for _, line in lines), *read_measurements([measured]), tests
        )

    def shares_tests(self, other: "FinishedRun", protocol: str) -> bool:
        return (
            bool(self.tests)
            and self.tests == other.tests
            and self.protocols.get(protocol) == other.protocols.get(protocol)
        )


def setting_rows(runs: list[FinishedRun]) -> Rows:
    names = dict.fromkeys(name for run in runs for name in run.settings if name not in _MACHINE_OPTIONS)
    rows = ([name, *(run.settings.get(name, "") for run in runs)] for name in names)
    return [["setting", *(run.name for run in runs)], *(row for row in rows if len(set(row[1:])) > 1)]


def _figures(runs: list[FinishedRun]) -> list[dict[Key, Estimate]]:
    leaders = [
        {protocol: group[0] for protocol, group in by_protocol(run.measurements).items()} for run in runs
    ]
    figures = []
    for run, own in zip(runs, leaders, strict=True):
        named = []
        for protocol, item in own.items():
            if (
                len(
                    {
                        (other[protocol].feature, other[protocol].system)
                        for other in leaders
                        if protocol in other
                    }
                )
                > 1
            ):
                named.append((*_LEADING, item))
        named += [(item.feature, item.system, item) for item in run.measurements]
        figures.append(
            {
                (item.protocol, feature, system, metric): estimate
                for feature, system, item in named
                for metric, estimate in item.figures.items()
            }
        )
    return figures


def result_rows(runs: list[FinishedRun]) -> Rows:
    """A gap is given only between runs that scored the same tests, whose resamples are then paired."""
    figures, first = _figures(runs), runs[0]
    rows = [["protocol", "feature", "system", "metric", *(run.name for run in runs)]]
    rows[0] += [f"{run.name} minus {first.name}" for run in runs[1:]]
    for key in dict.fromkeys(key for own in figures for key in own):
        protocol, metric = key[0], key[-1]
        row = [*key, *(with_interval(metric, own[key]) if key in own else "" for own in figures)]
        for run, own in zip(runs[1:], figures[1:], strict=True):
            if key not in own or key not in figures[0]:
                row.append("")
            elif run.shares_tests(first, protocol):
                row.append(with_interval(metric, own[key].minus(figures[0][key]), "+"))
            else:
                row.append("other tests")
        rows.append(row)
    return rows
