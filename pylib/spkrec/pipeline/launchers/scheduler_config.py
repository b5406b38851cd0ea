"""Kaldi's scheduler configs, which turn a launcher's options into a submission command.

command sbatch --export=ALL --account=$USER
option mem=* --mem $0
option gpu=0 --partition=cpu
default gpu=0

As in Kaldi, the lines are shell text. Unlike there, an option's value never is.
"""

import re
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from spkrec.errors import SpkrecError, require

_RULE = re.compile(r"(option|default)\s+([\w-]+)=(\S+)\s*(.*)")
_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
# The launchers act on these themselves, whatever the config says.
_OWN_OPTIONS = ("config", "max_jobs_run")


def _with_value(rule: str, value: str) -> str:
    """`$0` becomes the value, inside quotes too."""
    word = shlex.quote(value)

    def replace(match: re.Match[str]) -> str:
        quote = match[0][0] if match[0][0] in "'\"" and word != value else ""
        return match[0].replace("$0", f"{quote}{word}{quote}")

    return re.sub(rf"{_QUOTED}|\$0", replace, rule)


class SchedulerConfig(NamedTuple):
    name: str
    command: str
    rules: dict[tuple[str, str], str]  # by option, and value or `*`
    defaults: dict[str, str]

    def submission(self, options: dict[str, str]) -> str:
        """The start of a shell line."""
        parts = [self.command]
        for option, value in (self.defaults | options).items():
            if option not in _OWN_OPTIONS:
                rule = self.rules.get((option, value), self.rules.get((option, "*")))
                require(rule is not None, f"{self.name} has no rule for --{option.replace('_', '-')} {value}")
                parts += [_with_value(rule, value)] if rule else []
        return " ".join(parts)


def parse_config(lines: Iterable[tuple[int, str]], name: str) -> SchedulerConfig:
    command, rules, defaults = "", {}, {}
    for number, line in lines:
        text = re.sub(rf"({_QUOTED})|#.*", r"\1", line).strip()
        require(not re.search("['\"]", re.sub(_QUOTED, "", text)), f"{name}:{number}: a quote is not closed")
        if match := re.fullmatch(r"command\s+(.*)", text):
            command = match[1]
        elif match := _RULE.fullmatch(text):
            kind, option, value, rule = match.groups()
            if kind == "option":
                rules[option.replace("-", "_"), value] = rule
            else:
                defaults[option.replace("-", "_")] = value
        elif text:
            raise SpkrecError(
                f"{name}:{number}: expected `command ...`, `option NAME=VALUE ...` or `default ...`"
            )
    require(command, f"{name}: it has no `command` line")
    return SchedulerConfig(name, command, rules, defaults)
