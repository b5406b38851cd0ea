"""Names that look the same and are not, as spreadsheets, macOS and copying from web pages leave them.

Keys are compared exactly, so these only explain a mismatch.
"""

import unicodedata
from collections.abc import Callable, Iterable

from spkrec.errors import SpkrecError, some


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


_DIFFERENCES: dict[str, Callable[[str], str]] = {
    "how their accents are encoded (Unicode's NFC and NFD)": _composed,
    "quotation marks; save the file without them": lambda name: name.strip("\"'"),
    "an invisible character": lambda name: "".join(filter(str.isprintable, name)),
    "letter case": str.casefold,
    "what follows a comma or a semicolon; separate the fields with tabs": (
        lambda name: name.replace(";", ",").partition(",")[0]
    ),
    "leading zeros, which a spreadsheet drops": lambda name: name.lstrip("0"),
}


def lookalike_hint(missing: Iterable[str], known: Iterable[str]) -> str:
    """The end of a message about missing names, if one of them has a lookalike; otherwise empty."""
    missing, known = sorted(missing), sorted(known)
    for difference, fold in _DIFFERENCES.items():
        folded = {fold(name): name for name in missing}
        for other in known:
            if (name := folded.get(fold(other), other)) != other:
                return f"; {name} and {other} differ only in {difference}"
    return ""


def require_known(names: Iterable[str], known: Iterable[str], complaint: str) -> None:
    """The complaint ends where the unknown names follow, as in `utt2spk has no speaker`."""
    known = set(known)
    if missing := sorted(set(names) - known):
        raise SpkrecError(f"{complaint} {some(missing)}{lookalike_hint(missing, known)}")


def require_one_spelling(speakers: Iterable[str], place: str) -> None:
    """Otherwise one person would silently count as two."""
    names = set(speakers)
    if twins := [name for name in names if _composed(name) != name and _composed(name) in names]:
        raise SpkrecError(
            f"{place}: a speaker has two spellings{lookalike_hint(twins, map(_composed, twins))}"
        )
