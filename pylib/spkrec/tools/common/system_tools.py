"""What the tools that use a trained system share: their audio, and how they answer."""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from spkrec.errors import SpkrecError, describe, legible, require
from spkrec.io.text import aligned
from spkrec.log import say
from spkrec.system.api import Decision, System, Window
from spkrec.system.audio_sources import each_clip
from spkrec.system.names import NO_SPEECH, UNKNOWN
from spkrec.tools.common.options import Args, Parser

Result = TypeVar("Result")


def warn(message: str) -> None:
    say(f"warning: {message}")


def add_system(parser: Parser) -> None:
    parser.operand("system", "a system's folder, from create or from egs/custom")


def add_optional_system(parser: Parser) -> None:
    parser.option("system", None, "use this system, and not the default network", str, metavar="DIR")


def add_channel(parser: Parser) -> None:
    text = "channel to take, from 0, such as one side of a call; -1 averages them all (default: the system's)"
    parser.option("channel", None, text, int, low=-1)


def add_audio(parser: Parser) -> None:
    parser.operand("audio", "files of one speaker each, folders of such files, or - for standard input", "+")
    add_channel(parser)


def add_enrollment(parser: Parser) -> None:
    parser.option("replace", False, "forget a speaker's earlier recordings")
    parser.option("force", False, "also take audio that seems to be another person's")


def add_threshold(parser: Parser, text: str) -> None:
    parser.option("threshold", None, f"least log-likelihood ratio that {text}", float)


def add_questions(parser: Parser) -> None:
    add_audio(parser)
    add_threshold(parser, "gets a name")
    parser.option("window", None, "answer for each stretch of this many seconds", float, low=1)
    parser.option("json", False, "print a JSON array, with an object for each answer")


def audio_paths(names: list[str]) -> list[str]:
    return list(map(str, each_clip(names)))


class Failures:
    """A file that cannot be answered is named, the others go on, and the tool fails at the end."""

    def __init__(self, files: int) -> None:
        self._files, self.count = files, 0

    def note(self, error: SpkrecError) -> None:
        if self._files == 1:
            raise error
        self.count += 1
        warn(describe(error))

    def without(
        self, paths: list[str], results: Iterable[Result | SpkrecError]
    ) -> Iterator[tuple[str, Result]]:
        """The files that did not fail, with their results."""
        for path, result in zip(paths, results, strict=True):
            if isinstance(result, SpkrecError):
                self.note(result)
            else:
                yield path, result

    def require_none(self) -> None:
        require(not self.count, f"{self.count} of {self._files} files got no answer, for the causes above")


def print_rows(header: list[str], rows: Iterator[list[str]]) -> None:
    """An aligned table on a terminal, and otherwise bare tab-separated lines as they come."""
    if not sys.stdout.isatty():
        for row in rows:
            print("\t".join(map(legible, row)), flush=True)
    elif body := [list(map(legible, row)) for row in rows]:
        print(*aligned([header, *body]), sep="\n")


def _as_row(answer: dict[str, Any]) -> list[str]:
    times = [f"{answer[side]:.2f}" for side in ("start", "end") if side in answer]
    if not answer["ranking"]:
        return [answer["path"], NO_SPEECH, NO_SPEECH, *times, *(["no speech"] if sys.stdout.isatty() else [])]
    row = [answer["path"], answer["name"] or UNKNOWN, f"{answer['llr']:.4f}", *times]
    ranking = ", ".join(f"{match['name']} {match['llr']:.1f}" for match in answer["ranking"])
    if answer["reason"]:
        place = " to ".join(times) + " s: " * bool(times)
        say(f"{legible(answer['path'])}: {place}unknown, since {answer['reason']}")
    return [*row, f"{ranking}; a name needs {answer['threshold']:.1f}"] if sys.stdout.isatty() else row


def _as_object(path: str, answer: Decision | Window) -> dict[str, Any]:
    if isinstance(answer, Window):
        empty: dict[str, Any] = {"path": path, "name": None, "llr": None, "threshold": None, "ranking": []}
        empty["reason"] = None
        body = empty if answer.decision is None else _as_object(path, answer.decision)
        return body | {"start": answer.start, "end": answer.end}
    ranking = [match._asdict() for match in answer.ranking]
    return {"path": path} | vars(answer) | {"path": path, "ranking": ranking}


def answer_questions(args: Args, name: str | None, top: int) -> None:
    """Identify each file, or verify `name`."""
    system = System(args.system)
    system.require_enrolled(name)
    paths = audio_paths(args.audio)
    failures = Failures(len(paths))
    options = {"name": name, "channel": args.channel, "threshold": args.threshold, "top": top}

    def windows() -> Iterator[tuple[str, Window]]:
        for path in paths:
            try:
                yield from ((path, window) for window in system.windows(path, args.window, **options))
            except SpkrecError as error:
                failures.note(error)

    found = failures.without(paths, system.answers(paths, **options)) if args.window is None else windows()
    answers = (_as_object(path, answer) for path, answer in found)
    if args.json:
        print(json.dumps(list(answers), indent=2))
    else:
        times = [] if args.window is None else ["start", "end"]
        print_rows(["file", "name", "llr", *times, "ranking"], map(_as_row, answers))
    failures.require_none()
