"""The self-contained HTML page."""

import json
import platform
import re
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path

import jinja2

from spkrec import __version__
from spkrec.errors import SpkrecError
from spkrec.evaluation.exports import Exports
from spkrec.evaluation.measurements import Measurement
from spkrec.evaluation.names import readable_name
from spkrec.evaluation.plots import Plot, calibration_plot, cmc_plot, det_plot, histogram_plot
from spkrec.evaluation.tables import Rows, by_protocol, first_figure, protocol_table
from spkrec.io import records
from spkrec.io.files import reading, writing

_MOST_CURVES = 6
_MOST_HISTOGRAMS = 3
_LIBRARIES = ("numpy", "scipy", "kaldiio", "soundfile", "soxr", "matplotlib")


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: list[str] = field(default_factory=list)
    tables: list[Rows] = field(default_factory=list)
    plots: dict[str, Plot] = field(default_factory=dict)  # by what each shows


@dataclass(frozen=True)
class Run:
    title: str
    notes: list[str]
    protocols: dict[str, str]
    settings: list[tuple[str, str]]
    times: dict[str, str]
    lost: dict[str, dict[str, str]]

    def remarks(self) -> list[str]:
        counts = ", ".join(f"{len(causes)} in {name}" for name, causes in self.lost.items() if causes)
        return self.notes + (
            [f"Lost utterances: {counts}. A lost test counts as an error."] if counts else []
        )


def write_section(name: str, section: Section) -> None:
    with writing(name) as stream:
        stream.write(json.dumps(asdict(section)).encode())


def read_section(name: str) -> Section:
    try:
        with reading(name) as stream:
            return Section(**json.load(stream))
    except (ValueError, TypeError):
        raise SpkrecError(f"{name}: not a section of a report") from None


def _protocol_section(protocol: str, description: str, group: list[Measurement]) -> Section:
    def best_with(curve: str, count: int) -> list[Measurement]:
        return sorted((item for item in group if curve in item.curves), key=first_figure)[:count]

    plots = {}
    if shown := best_with("cmc", _MOST_CURVES):
        plots["CMC curves"] = cmc_plot(shown)
    if shown := best_with("det", _MOST_CURVES):
        plots["DET curves"] = det_plot(shown)
    for item in best_with("histogram", _MOST_HISTOGRAMS):
        plots[f"Score histograms of {item.feature} {item.system}"] = histogram_plot(item)
    text = description + (
        f". Curves show the best {_MOST_CURVES} systems." if plots and len(group) > _MOST_CURVES else "."
    )
    return Section(f"Protocol: {protocol}", [text], [protocol_table(group, against_best=True)], plots)


def _system_sections(item: Measurement) -> list[Section]:
    name = f"{readable_name(item.feature, item.system)}, protocol {item.protocol}"
    sections = [
        Section(f"{title}: {name}", tables=[rows]) for title, rows in item.tables.items() if len(rows) > 1
    ]
    if "bayes" in item.curves:
        text = (
            "Where the curves agree, the scores can be read as log-likelihood ratios; the gap between "
            "cllr and min_cllr sums this up. A cost of 1 is that of deciding without listening."
        )
        sections.append(
            Section(f"Calibration: {name}", [text], plots={"Cost of decisions": calibration_plot(item)})
        )
    return sections


def _run_sections(run: Run) -> list[Section]:
    lost = [[name, key, cause] for name, causes in run.lost.items() for key, cause in causes.items()]
    versions = [["spkrec", __version__], ["Python", platform.python_version()]]
    versions += [[name, version(name)] for name in _LIBRARIES]
    tables = {
        "Lost utterances": [["set", "utterance", "cause"], *lost],
        "Time per stage": [["stage", "seconds"], *map(list, run.times.items())],
        "Settings": [["option", "value"], *map(list, run.settings)],
        "Versions": [
            ["software", "version"],
            *versions,
            ["machine", f"{platform.system()} {platform.machine()}"],
        ],
    }
    return [Section(title, tables=[rows]) for title, rows in tables.items() if len(rows) > 1]


def _unbroken(cell: str) -> str:
    """A narrow column may break between a figure and its interval, but not within the interval."""
    return re.sub(r"(?<=\d,) (?=[-+]?[\d.]+\])", "\N{NO-BREAK SPACE}", cell)


def render_page(run: Run, measurements: list[Measurement], extra: list[Section], exports: Exports) -> str:
    """It also writes each table and plot through `exports`, and links to those files."""
    sections = [
        _protocol_section(protocol, run.protocols.get(protocol, ""), group)
        for protocol, group in by_protocol(measurements).items()
    ]
    sections += [section for item in measurements for section in _system_sections(item)]
    return render_sections(
        run.title, extra + sections + _run_sections(run), run.remarks(), exports, has_intervals=True
    )


def render_sections(
    title: str, sections: list[Section], remarks: list[str], exports: Exports, *, has_intervals: bool
) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True)
    environment.filters["unbroken"] = _unbroken
    template = Path(__file__).with_name("page.html")
    records.note_input(str(template))
    return environment.from_string(template.read_text("utf-8")).render(
        title=title, exports=exports, remarks=remarks, sections=sections, has_intervals=has_intervals
    )
