"""Kaldi's scheduler configs, which turn a launcher's options into a submission command.

command sbatch --export=ALL
option mem=* --mem $0
option gpu=0 --partition=cpu
default gpu=0
"""

import re
import shlex
from collections.abc import Iterable

from spkrec.errors import SpkrecError, require

_RULE = re.compile(r"(option|default)\s+([\w-]+)=(\S+)")


def submission_words(lines: Iterable[tuple[int, str]], name: str, options: dict[str, str]) -> list[str]:
    command: list[str] = []
    rules: dict[tuple[str, str], list[str]] = {}
    defaults: dict[str, str] = {}
    for number, line in lines:
        try:
            words = shlex.split(line, comments=True)
        except ValueError:
            raise SpkrecError(f"{name}:{number}: a quote is not closed") from None
        if words[:1] == ["command"]:
            command = words[1:]
        elif words:
            match = _RULE.fullmatch(" ".join(words[:2]))
            if not match:
                raise SpkrecError(
                    f"{name}:{number}: expected `command ...`, `option NAME=VALUE ...` or `default ...`"
                )
            kind, option, value = match[1], match[2].replace("-", "_"), match[3]
            if kind == "option":
                rules[option, value] = words[2:]
            else:
                defaults[option] = value
    require(command, f"{name}: it has no `command` line")
    for option, value in (defaults | options).items():
        rule = rules.get((option, value), rules.get((option, "*")))
        require(rule is not None, f"{name} has no rule for --{option.replace('_', '-')} {value}")
        command += [word.replace("$0", value) for word in rule or ()]
    return command
