"""Speakers' names."""

import unicodedata

from spkrec.errors import require

UNKNOWN, NO_SPEECH = "unknown", "-"
_LONGEST_NAME = 1000


def checked_name(name: str) -> str:
    """Operating systems spell accents in two ways, so one is chosen."""
    require(
        isinstance(name, str), f"name={name!r}: a name is text, and not of the type {type(name).__name__}"
    )
    name = unicodedata.normalize("NFC", name.strip())
    is_text = not any(unicodedata.category(letter) in ("Cc", "Cs", "Zl", "Zp") for letter in name)
    require(
        is_text and 0 < len(name) <= _LONGEST_NAME,
        f"'{name}': a name is one line of 1 to {_LONGEST_NAME} characters, with no tab",
    )
    require(name.lower() not in (UNKNOWN, NO_SPEECH), f"'{name}' is an answer of identify, so it is no name")
    return name


def appearance(name: str) -> str:
    """The same for names that differ only in case, spacing or invisible characters."""
    if not name.isascii():
        letters = unicodedata.normalize("NFKC", name)
        name = "".join(letter for letter in letters if not _is_invisible(letter))
    return " ".join(name.casefold().split())


def _is_invisible(letter: str) -> bool:
    return unicodedata.category(letter) == "Cf" or "VARIATION SELECTOR" in unicodedata.name(letter, "")
