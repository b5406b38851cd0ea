"""A report's tables and plots as files for a paper: CSV and LaTeX, PDF and PNG."""

import base64
import csv
import io
import os
import re
from collections import Counter
from collections.abc import Iterable

from spkrec.evaluation.tables import Rows
from spkrec.io.files import writing
from spkrec.io.text import write_lines

_LATEX = str.maketrans(
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    # After \\ or a rule, these would be read as its options.
    | {"[": "{[}", "*": "{*}"}
    | {"−": "$-$", "×": r"$\times$", "α": r"$\alpha$", "β": r"$\beta$", "λ": r"$\lambda$"}
)
_NUMBER = re.compile(r"[-+]?\d[\d.]*%?( \[.*\])?")
_LONGEST_UNWRAPPED = 40


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def as_csv(rows: Rows) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            f"'{cell}" if cell.startswith(tuple("=+-@")) and len(cell) > 1 and not _is_number(cell) else cell
            for cell in row
        ]
        for row in rows
    )
    return text.getvalue().encode()


def _alignment(cells: Iterable[str]) -> str:
    filled = [cell for cell in cells if cell]
    if max(map(len, filled), default=0) > _LONGEST_UNWRAPPED:
        return r"p{0.35\linewidth}"
    return "r" if any(map(_is_number, filled)) else "l"


def as_latex(rows: Rows) -> list[str]:
    """A tabular environment, which needs the package booktabs."""
    header, *body = (
        " & ".join(" ".join(cell.split()).translate(_LATEX) for cell in row) + r" \\" for row in rows
    )
    columns = "".join(
        _alignment(row[index] for row in rows[1:] if index < len(row)) for index in range(len(rows[0]))
    )
    return [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        header,
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
    ]


class Exports:
    """Writes FOLDER/tables and FOLDER/plots. Each method gives the files' paths, by their format."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._uses: Counter[str] = Counter()

    def _stem(self, kind: str, title: str) -> str:
        stem = f"{kind}/{re.sub('[^a-z0-9]+', '_', title.lower()).strip('_')[:80] or 'untitled'}"
        self._uses[stem] += 1
        return stem if self._uses[stem] == 1 else f"{stem}-{self._uses[stem]}"

    def _write(self, name: str, content: bytes) -> None:
        with writing(os.path.join(self._folder, name)) as stream:
            stream.write(content)

    def table(self, title: str, rows: Rows) -> dict[str, str]:
        stem = self._stem("tables", title)
        self._write(f"{stem}.csv", as_csv(rows))
        write_lines(os.path.join(self._folder, f"{stem}.tex"), as_latex(rows))
        return {"CSV": f"{stem}.csv", "LaTeX": f"{stem}.tex"}

    def plot(self, title: str, plot: dict[str, str]) -> dict[str, str]:
        stem = self._stem("plots", title)
        for suffix in ("pdf", "png"):
            self._write(f"{stem}.{suffix}", base64.b64decode(plot[suffix]))
        return {"PDF": f"{stem}.pdf", "PNG": f"{stem}.png"}
