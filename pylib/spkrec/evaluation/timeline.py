"""Pictures of who spoke when."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MultipleLocator

from spkrec.diarization.turns import Turn, clock, talking_time
from spkrec.errors import legible
from spkrec.evaluation import plots  # noqa: F401, for the style that it sets

# In inches. Margins are fixed, because working them out costs more than the drawing.
_WIDTH, _ROW, _LETTER = 10, 0.26, 0.085
_ABOVE, _BELOW, _RIGHT = 0.35, 0.35, 0.8
_TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_MOST_TICKS = 10
_LONGEST_LABEL = 32
_REFERENCE_COLOUR = "0.6"

# A label, its turns and their colour.
Row = tuple[str, list[Turn], str]


def _short(text: str, most: int) -> str:
    text = legible(text)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def timeline_rows(
    turns: Sequence[Turn], reference: Sequence[Turn] = (), mapping: Mapping[str, str] | None = None
) -> list[Row]:
    """A row for each speaker, under that of the reference's speaker whom `mapping` says they stand for."""

    def row(speaker: str, among: Sequence[Turn], colour: str, prefix: str = "") -> Row:
        return prefix + speaker, [turn for turn in among if turn.speaker == speaker], colour

    found = {speaker: row(speaker, turns, f"C{index}") for index, speaker in enumerate(talking_time(turns))}
    stands_for = {truth: guess for guess, truth in (mapping or {}).items()}
    rows = []
    for speaker in talking_time(reference):
        rows.append(row(speaker, reference, _REFERENCE_COLOUR, "reference: "))
        if speaker in stands_for:
            rows.append(found.pop(stands_for[speaker]))
    return [*rows, *found.values()]


def _draw(axes: Axes, title: str, rows: list[Row], duration: float) -> None:
    for place, (_, turns, colour) in enumerate(rows):
        bars = [(turn.start, turn.end - turn.start) for turn in turns]
        axes.broken_barh(bars, (place - 0.38, 0.76), facecolor=colour, linewidth=0)
        seconds = sum(length for _, length in bars)
        axes.text(1.01, place, clock(seconds), transform=axes.get_yaxis_transform(), va="center")
    if not rows:
        axes.text(0.5, 0.5, "no speech", transform=axes.transAxes, ha="center", va="center")
    axes.set_yticks(range(len(rows)), [_short(label, _LONGEST_LABEL) for label, _, _ in rows])
    axes.set(xlim=(0, max(duration, 1)), ylim=(max(len(rows), 1) - 0.5, -0.5))
    axes.set_title(_short(title, 3 * _LONGEST_LABEL), loc="left", y=1, fontsize=10)
    step = next((step for step in _TICK_SECONDS if duration <= _MOST_TICKS * step), duration / _MOST_TICKS)
    axes.xaxis.set_major_locator(MultipleLocator(step))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: clock(seconds, 0)))
    axes.tick_params(axis="y", length=0)
    axes.set_axisbelow(True)
    axes.grid(axis="x")


def timeline(recordings: Mapping[str, tuple[list[Row], float]]) -> Figure:
    """A panel for each title's rows and duration. Talking times are beside it."""
    heights = [_ROW * max(len(rows), 1) for rows, _ in recordings.values()]
    letters = max((len(label) for rows, _ in recordings.values() for label, _, _ in rows), default=0)
    left = 0.3 + _LETTER * min(letters, _LONGEST_LABEL)
    bottom = whole = sum(heights) + (_ABOVE + _BELOW) * len(heights)
    figure = Figure(figsize=(_WIDTH, whole))
    for height, (title, (rows, duration)) in zip(heights, recordings.items(), strict=True):
        bottom -= _ABOVE + height
        axes = figure.add_axes((left / _WIDTH, bottom / whole, 1 - (left + _RIGHT) / _WIDTH, height / whole))
        _draw(axes, title, rows, duration)
        bottom -= _BELOW
    return figure
