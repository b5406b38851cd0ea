"""One module per command, in a folder for each heading: `tables/copy_table.py` is `spkrec copy-table`.

Each has `configure(parser)` and `run(args)`. Its docstring opens with its purpose; the rest ends its help.
"""

import os

HEADINGS = {
    "start": "Getting started",
    "speakers": "Who is speaking",
    "tables": "Tables and models",
    "data": "Data directories",
    "features": "Features",
    "models": "Models",
    "scores": "Scores and results",
    "recipes": "Used by recipes",
}

_FOLDER = os.path.dirname(__file__)
# Each tool's folder.
TOOLS = {
    name.removesuffix(".py").replace("_", "-"): group
    for group in HEADINGS
    for name in sorted(os.listdir(os.path.join(_FOLDER, group)))
    if name.endswith(".py") and name[0].isalpha()
}


def module_name(tool: str) -> str:
    return f"spkrec.tools.{TOOLS[tool]}.{tool.replace('-', '_')}"


def purposes(group: str) -> dict[str, str]:
    """The tools of a folder, read from their text, since importing them all would take a second."""
    found = {}
    for tool in (tool for tool, folder in TOOLS.items() if folder == group):
        with open(os.path.join(_FOLDER, group, f"{tool.replace('-', '_')}.py"), encoding="utf-8") as stream:
            found[tool] = stream.readline().strip('".\n')
    return found
