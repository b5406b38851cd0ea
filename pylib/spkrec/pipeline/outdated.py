"""Removing what earlier runs wrote in a work folder, and the latest one no longer makes."""

import json
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from spkrec.io import records
from spkrec.io.text import read_lines

# In a trained system's folder, which may hold enrolled speakers and so is never touched.
_SYSTEM_MARK = "system.json"


def _lines(path: Path) -> list[str]:
    return [line for _, line in read_lines(str(path))] if path.is_file() else []


def _remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    with suppress(OSError):
        os.removedirs(path.parent)


def remove_outdated(logs: Path, stages: Collection[str]) -> list[str]:
    """`stages` are the folders under `logs` that the recipe now has. A file that a user has changed stays."""
    current = {Path(name) for stage in stages for name in _lines(logs / stage / "records")}
    in_use = {os.path.abspath(name) for record in current for name in records.files_of(str(record))}
    removed = []
    for listing in logs.glob(f"*/{records.OUTPUTS}"):
        kept = []
        for name, signature in dict(map(json.loads, _lines(listing))).items():
            path = Path(name)
            if os.path.abspath(name) in in_use:
                kept.append(json.dumps([name, signature]) + "\n")
            elif records.signature(name) == signature and not path.with_name(_SYSTEM_MARK).exists():
                _remove(path)
                removed.append(name)
        listing.write_text("".join(kept))
    for record in set(logs.glob("*/*.done")) - current:
        record.unlink()
        record.with_suffix(".log").unlink(missing_ok=True)
    return removed
