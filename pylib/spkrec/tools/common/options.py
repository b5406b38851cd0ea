"""Kaldi-style command lines: `--name=value`, `--flag=true|false` and `--config=FILE`."""

import argparse
import math
import re
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NoReturn, TypeVar, get_args

from spkrec.errors import SpkrecError, error_context, require
from spkrec.io.shards import WHOLE, Shard
from spkrec.io.text import read_lines
from spkrec.limits import Limits, flag_of

Args = argparse.Namespace
Chosen = TypeVar("Chosen")

# A quoted value is matched first, and kept, so that a # inside it starts no comment.
_COMMENT = re.compile(r"""((?<=[=\s])(?:"[^"]*"|'[^']*'))|(?:^|\s)#.*""")


def boolean(text: str) -> bool:
    return ("false", "true").index(text.lower()) == 1


def number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


CONVERTERS: dict[object, tuple[Callable[[str], Any], str]] = {
    bool: (boolean, "true|false"),
    int: (int, "N"),
    float: (number, "X"),
    str: (str, "TEXT"),
}


class Parser(argparse.ArgumentParser):
    def __init__(self, tool: str, docstring: str) -> None:
        purpose, _, notes = docstring.partition("\n\n")
        super().__init__(
            f"spkrec {tool}",
            description=purpose,
            epilog=notes,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        self.set_defaults(tool=tool)
        self._flags: set[str] = set()
        self._limits: dict[str, Limits] = {}
        self._operands: list[str] = []
        self._takes_rest = False
        self.add_argument("--config", metavar="FILE", help="options, one per line; the command line wins")

    def operand(self, name: str, text: str, count: str | None = None) -> None:
        self.add_argument(name, metavar=name.upper(), help=text, nargs=count)
        self._operands.append(name.upper() + ("..." if count else ""))
        self.usage = f"%(prog)s [options] {' '.join(self._operands)}"

    def option(self, name: str, default: Any, text: str, kind: type | None = None, **extra: Any) -> None:
        """`extra` may hold the value's `Limits`; the rest of it goes to argparse."""
        flag = flag_of(name)
        limits = self._limits[name] = Limits(*(extra.pop(key, None) for key in Limits._fields))
        convert, placeholder = CONVERTERS[kind or type(default)]
        if convert is boolean:
            self._flags.add(flag)
        if default is not None and default != "":
            text += f" (default: {str(default).lower() if convert is boolean else default})"
        if limits.choices and convert is str:
            convert, placeholder = str.lower, "|".join(limits.choices)
        extra = {"metavar": placeholder, "type": convert, **extra}
        self.add_argument(flag, default=default, help=text.replace("%", "%%"), **extra)

    def repeatable(self, name: str, text: str, placeholder: str = "FILE") -> None:
        self.add_argument(
            f"--{name}", action="append", default=[], metavar=placeholder, help=f"{text}; may repeat"
        )

    def settings(self, settings_class: Any) -> None:
        """An option for each field of a `Settings` dataclass."""
        for item in settings_class.__dataclass_fields__.values():
            kind = next(iter(get_args(item.type)), item.type)
            limits = item.metadata["limits"]._asdict()
            self.option(item.name, item.default, item.metadata["help"], kind, **limits)

    def shard(self) -> None:
        self.add_argument(
            "--shard", type=Shard.parse, default=WHOLE, metavar="J/N", help="do job J's share of N"
        )

    def rest(self, usage: str) -> None:
        """Pass on whatever follows `--`, untouched, as `args.rest`."""
        self._takes_rest = True
        self.usage = f"%(prog)s {' '.join(self._operands)} -- {usage}"

    def error(self, message: str) -> NoReturn:
        raise SpkrecError(f"{message}; see {self.prog} --help")

    def _spelled_out(self, word: str) -> str:
        if not word.startswith("--"):
            return word
        name, equals, value = word.partition("=")
        name = name.lower().replace("_", "-")
        return f"{name}=true" if name in self._flags and not equals else name + equals + value

    def _read_config(self, path: str) -> list[str]:
        words = []
        for line_number, line in read_lines(path):
            if setting := _COMMENT.sub(r"\1", line).strip():
                word = self._spelled_out(re.sub(r"\s*=\s*|\s+", "=", setting, count=1))
                word = re.sub(r"""=(["'])(.*)\1$""", r"=\2", word)
                name, _, value = word.partition("=")
                with error_context(f"{path}:{line_number}"):
                    action = self._option_string_actions.get(name)
                    require(
                        action and action.nargs != 0 and name != "--config", f"{name} is not an option here"
                    )
                    assert action
                    try:
                        converted = self._get_value(action, value)
                    except argparse.ArgumentError as error:
                        raise SpkrecError(str(error)) from None
                    self._limits.get(action.dest, Limits()).check(action.dest, converted)
                words.append(word)
        return words

    def parse(self, words: list[str]) -> Args:
        end = words.index("--") if "--" in words else len(words)
        own, rest = [self._spelled_out(word) for word in words[:end]], words[end:]
        paths = [after for before, after in pairwise(own) if before == "--config"]
        paths += [word.removeprefix("--config=") for word in own if word.startswith("--config=")]
        configured = [word for path in paths for word in self._read_config(path)]
        args = self.parse_args(configured + own + ([] if self._takes_rest else rest))
        for name, limits in self._limits.items():
            limits.check(name, getattr(args, name))
        if self._takes_rest:
            args.rest = rest[1:]
        return args


def from_args(settings_class: type[Chosen], args: Args) -> Chosen:
    names = settings_class.__dataclass_fields__  # type: ignore[attr-defined]
    return settings_class(**{name: getattr(args, name) for name in names})
