"""Every tool's name, options and help follow one pattern."""

import re
import shlex
from collections import defaultdict
from functools import cache

import pytest

from spkrec import cli
from spkrec.tools import TOOLS

WORDS = r"[a-z][a-z0-9]*(-[a-z0-9]+)*"
VERBS = """cluster create diarize embed export recalibrate resolve
accumulate add apply augment calibrate check choose combine compare compute import join screen
convert copy describe download encode enroll evaluate extract fix fuse hold identify init
list lock make measure pack pick prepare rank remove report run score search select show
split subset train transform validate verify"""

load_tool = cache(cli.load_tool)


@pytest.fixture(params=TOOLS)
def tool(request):
    return request.param


def options_of(tool):
    return {
        action.option_strings[-1]: action for action in load_tool(tool)[1]._actions if action.option_strings
    }


def test_a_name_opens_with_a_verb_and_the_purpose_is_one_short_sentence(tool):
    _, parser = load_tool(tool)
    assert re.fullmatch(WORDS, tool) and tool.split("-")[0] in VERBS.split()
    assert re.fullmatch(r"[A-Z].{9,80}\.", parser.description)


def test_arguments_are_named_and_explained_alike(tool):
    for action in load_tool(tool)[1]._actions[1:]:
        if action.option_strings:
            assert re.fullmatch(f"--{WORDS}", "".join(action.option_strings))
            assert not action.required, f"{action.dest} should be an operand"
        else:
            assert re.fullmatch(r"[A-Z][A-Z0-9_]*", action.metavar)
        assert action.help and not action.help.endswith("."), action.dest
        assert not re.match(r"(A|An|The) ", action.help), action.dest


def test_help_has_an_example_and_every_example_parses(tool):
    _, parser = load_tool(tool)
    examples = re.findall(r"^  .*?\bspkrec ([a-z-]+)(.*)", parser.epilog.replace("\\\n", ""), re.MULTILINE)
    assert TOOLS[tool] == "recipes" or tool in dict(examples)
    for name, line in examples:
        words = shlex.split(re.split(r" (?:\||&&|>|#)", line.replace("JOB", "1"))[0])
        expanded = [word for word in words for _ in range(1 + ("{" in word))]
        load_tool(name)[1].parse([word for word in expanded if not word.startswith("--config")])


def test_related_tools_exist(tool):
    for related in re.findall(r"See\s+also\s+(.*?)\.(?:\s|$)", load_tool(tool)[1].epilog, re.DOTALL):
        assert set(re.findall(r"(?<![\w-])[a-z]+(?:-[a-z]+)+", related)) <= set(TOOLS)


def test_an_option_takes_the_same_kind_of_value_everywhere():
    kinds = defaultdict(dict)
    for tool in TOOLS:
        for flag, action in options_of(tool).items():
            kinds[flag]["str" if action.type in (None, str.lower) else action.type.__name__] = tool
    assert not {flag: tools for flag, tools in kinds.items() if len(tools) > 1}
