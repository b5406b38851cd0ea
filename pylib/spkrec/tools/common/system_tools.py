"""What the tools that use a trained system share: their audio, and how they answer."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from spkrec.errors import SpkrecError, describe, legible, require
from spkrec.io.text import aligned
from spkrec.log import say
from spkrec.system.api import Decision, System, Window
from spkrec.system.names import NO_SPEECH, UNKNOWN
from spkrec.tools.common.options import Args, Parser


def add_system(parser: Parser) -> None:
    parser.operand("system", "a trained system's folder, such as exp/system")


def add_channel(parser: Parser) -> None:
    parser.option("channel", -1, "channel to take, from 0, such as one side of a call; -1 averages them all")


def add_audio(parser: Parser) -> None:
    parser.operand("audio", "files of one speaker each, or folders of such files", "+")
    add_channel(parser)


def add_questions(parser: Parser) -> None:
    add_audio(parser)
    parser.option("threshold", None, "least log-likelihood ratio that gets a name", float)
    parser.option("window", None, "answer for each stretch of this many seconds", float, low=1)
    parser.option("json", False, "print a JSON array, with an object for each answer")


def audio_paths(names: list[str]) -> Iterator[str]:
    for name in names:
        if not os.path.isdir(name):
            yield name
            continue
        from spkrec.corpora.folders import find_audio

        paths = [os.path.join(name, path) for path in find_audio(name)]
        require(paths, f"{name}: the folder holds no audio")
        yield from paths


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
    return [*row, f"{ranking}; a name needs {answer['threshold']:.1f}"] if sys.stdout.isatty() else row


def _as_object(path: str, answer: Decision | Window) -> dict[str, Any]:
    if isinstance(answer, Window):
        empty: dict[str, Any] = {"path": path, "name": None, "llr": None, "threshold": None, "ranking": []}
        body = empty if answer.decision is None else _as_object(path, answer.decision)
        return body | {"start": answer.start, "end": answer.end}
    return {"path": path, **vars(answer), "ranking": [match._asdict() for match in answer.ranking]}


def answer_questions(
    args: Args, system: System, decide: Callable[..., Decision], name: str | None, top: int
) -> None:
    """A file that cannot be answered is named, the others go on, and the tool fails at the end."""
    system.require_enrolled(name)
    paths, failures = list(audio_paths(args.audio)), []
    options = {"channel": args.channel, "threshold": args.threshold}

    def answers() -> Iterator[dict[str, Any]]:
        for path in paths:
            try:
                if args.window is None:
                    yield _as_object(path, decide(path, **options))
                else:
                    windows = system.windows(path, args.window, name=name, top=top, **options)
                    yield from (_as_object(path, window) for window in windows)
            except SpkrecError as error:
                if len(paths) == 1:
                    raise
                failures.append(path)
                say(f"warning: {describe(error)}")

    if args.json:
        print(json.dumps(list(answers()), indent=2))
    else:
        times = [] if args.window is None else ["start", "end"]
        print_rows(["file", "name", "llr", *times, "ranking"], map(_as_row, answers()))
    require(not failures, f"{len(failures)} of {len(paths)} files got no answer, for the causes above")
