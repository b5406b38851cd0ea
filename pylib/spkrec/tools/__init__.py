"""One module per command: `copy_table.py` is `spkrec copy-table`.

Each has `configure(parser)`, `run(args)` and a `GROUP`. Its docstring opens with its purpose; the rest ends
its help.
"""

import os

GROUPS = (
    "Getting started",
    "Enrolling and identifying",
    "Tables and models",
    "Data directories",
    "Features",
    "Models",
    "Scores and results",
    "Used by recipes",
)

_FOLDER = os.path.dirname(__file__)
TOOLS = sorted(
    name.removesuffix(".py").replace("_", "-")
    for name in os.listdir(_FOLDER)
    if name.endswith(".py") and name[0].isalpha()
)


def purposes(group: str) -> dict[str, str]:
    """The tools of a group, read from their text, since importing them all would take a second."""
    found = {}
    for tool in TOOLS:
        with open(os.path.join(_FOLDER, f"{tool.replace('-', '_')}.py"), encoding="utf-8") as stream:
            source = stream.read()
        if f'GROUP = "{group}"' in source:
            found[tool] = source.partition("\n")[0].strip('".')
    return found
