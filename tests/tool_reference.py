"""Write docs/tools.md from the tools' own help. With --check, fail if it is out of date instead.

It reads what each tool declares, since argparse lays help out differently from one Python to the next.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from spkrec.cli import load_tool
from spkrec.tools import HEADINGS, TOOLS, purposes

PAGE = Path(__file__).resolve().parent.parent / "docs/tools.md"
OPENING = """# Tools

`python tests/tool_reference.py` writes this page from `spkrec TOOL --help`.

An option is `--name=value`, and `--flag` alone means `--flag=true`. Every tool takes `--config=FILE`, with an
option on each line; the command line wins. Tables are named by [Kaldi's specifiers](formats.md#tables).
Bad input ends a tool with one line and exit status 1.
"""
# Options stand apart once that saves this many rows.
LEAST_SAVING = 4


def escaped(text):
    """Markdown that shows the text as it is, with options and backquoted words as code."""
    pieces = re.split(r"(`[^`]*`|(?<![\w-])--[a-z][\w=-]*)", text)
    return "".join(
        f"`{piece.strip('`')}`" if index % 2 else re.sub(r"([\\*<\[])", r"\\\1", piece)
        for index, piece in enumerate(pieces)
    )


def row(action):
    name = "=".join([*action.option_strings, action.metavar])
    return (
        "| "
        + " | ".join(cell.replace("|", r"\|") for cell in (f"`{name}`", escaped(action.help % {})))
        + " |"
    )


def table(rows):
    return ["| argument | meaning |", "|---|---|", *rows, ""] if rows else []


def shared_sets(rows_of):
    """Lists of options that the same tools take, by those tools, the most widely taken first."""
    takers, sets = defaultdict(list), defaultdict(list)
    for tool, rows in rows_of.items():
        for line in rows:
            if line.startswith("| `--"):
                takers[line].append(tool)
    for line, tools in takers.items():
        sets[tuple(tools)].append(line)
    worthwhile = (item for item in sets.items() if (len(item[0]) - 1) * len(item[1]) >= LEAST_SAVING)
    return dict(sorted(worthwhile, key=lambda item: -len(item[0])))


def title(rows):
    first = re.search(r"--[\w-]+", rows[0])[0]
    return f"{first} and {len(rows) - 1} more" if len(rows) > 1 else first


def link(heading):
    return f"[{heading}](#{heading.lower().replace(' ', '-')})"


def describe(tool, parser, rows, shared):
    commands, notes = [(parser.usage or "%(prog)s [options]") % {"prog": parser.prog}], []
    for paragraph in filter(None, parser.epilog.rstrip().split("\n\n")):
        if paragraph.startswith("Example"):
            commands += [line[2:] for line in paragraph.splitlines()[1:]]
        else:
            notes += [f"```\n{paragraph}\n```" if "\n  " in paragraph else escaped(paragraph), ""]
    taken = [lines for tools, lines in shared.items() if tool in tools]
    own = [line for line in rows if not any(line in lines for lines in taken)]
    text = [
        f"### {tool}",
        "",
        escaped(parser.description),
        "",
        "```",
        *commands,
        "```",
        "",
        *notes,
        *table(own),
    ]
    return text + (
        [f"Shared options: {', '.join(link(title(lines)) for lines in taken)}.", ""] if taken else []
    )


def reference():
    parsers = {tool: load_tool(tool)[1] for tool in TOOLS}
    rows_of = {
        tool: [row(action) for action in parser._actions if action.dest not in ("help", "config")]
        for tool, parser in parsers.items()
    }
    shared = shared_sets(rows_of)
    groups = {heading: purposes(group) for group, heading in HEADINGS.items()}
    text = [OPENING, "| group | tools |", "|---|---|"]
    text += [f"| {group} | {', '.join(map(link, tools))} |" for group, tools in groups.items()] + [""]
    for group, tools in groups.items():
        text += [f"## {group}", ""]
        for tool in tools:
            text += describe(tool, parsers[tool], rows_of[tool], shared)
    text += ["## Shared options", ""]
    for rows in shared.values():
        text += [f"### {title(rows)}", "", *table(rows)]
    return "\n".join(text)


if __name__ == "__main__":
    if sys.argv[1:] == ["--check"]:
        if PAGE.read_text("utf-8") != reference():
            sys.exit("docs/tools.md is out of date; run: python tests/tool_reference.py")
    elif sys.argv[1:]:
        sys.exit(__doc__)
    else:
        PAGE.write_text(reference(), "utf-8")
