"""A plan as the stages read it: lists of plain words to loop over, and a config file for each job."""

import os
from collections.abc import Iterable, Mapping

from spkrec.io.text import write_lines


class PlanFiles:
    def __init__(self, folder: str, lists: Iterable[str] = ()) -> None:
        self.folder = folder
        self._lines: dict[str, list[str]] = {name: [] for name in lists}

    def add(self, listing: str, *words: str) -> None:
        """A line of a list, unless it is there already."""
        if (line := " ".join(words)) not in self._lines[listing]:
            self._lines[listing].append(line)

    def config(self, name: str, *parts: Iterable[str]) -> str:
        """Gives the file's path."""
        self._lines[name] = [line for part in parts for line in part]
        return os.path.join(self.folder, name)

    @property
    def lines(self) -> Mapping[str, list[str]]:
        return self._lines

    def write(self) -> None:
        for name, lines in self._lines.items():
            write_lines(os.path.join(self.folder, name), lines)
