"""Errors that users can cause, each shown as one line with no traceback."""

import re

_LONGEST_WORD = 500


class SpkrecError(Exception):
    """Bad input or settings."""


class NoSpeechError(SpkrecError):
    """Readable audio that is silent or too short. A corpus run names it and goes on."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise SpkrecError(message)


def legible(text: str) -> str:
    """For a cell of a table: tabs, line ends, terminal codes and bytes that are not UTF-8 are spelt out."""
    return re.sub(r"[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", lambda match: ascii(match[0])[1:-1], text)


def _shown(word: str) -> str:
    """Bad input is often invisible, or endless."""
    word = word if len(word) <= _LONGEST_WORD else f"{word[:60]}...{word[-60:]}"
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in word)


def describe(error: Exception) -> str:
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(map(_shown, message.replace("\n", " ").split(" ")))


class error_context:
    """Put a file, line or key in front of the message of any error raised inside."""

    def __init__(self, place: str) -> None:
        self._place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, SpkrecError | OSError):
            kind = type(error) if isinstance(error, SpkrecError) else SpkrecError
            is_named = isinstance(error, OSError) and error.filename == self._place
            raise kind(describe(error) if is_named else f"{self._place}: {describe(error)}") from None


def some(names: list[str], shown: int = 3) -> str:
    """The first few of a list of names, for a message."""
    rest = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + rest
