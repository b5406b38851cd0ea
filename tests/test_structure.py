"""The shape of the tree: which way imports go, and how large a file may grow."""

import ast
import re

from helpers import ROOT

PACKAGE = ROOT / "pylib/spkrec"
# A part imports itself and earlier layers, never a neighbour in its own layer.
LAYERS = (
    "errors log",
    "limits",
    "settings",
    "numerics",
    "features gmm",
    "embedders backends",
    "scoring",
    "diarization",
    "io",
    "corpora evaluation",
    "pipeline",
    "system",
    "estimators",
    "tools",
    "cli",
    "__init__ __main__",
)
LEVEL = {part: level for level, layer in enumerate(LAYERS) for part in layer.split()}
NUMERICAL = ("numerics", "features", "gmm", "embedders", "backends", "scoring", "diarization")
FILES_AND_COMMANDS = {"argparse", "pathlib", "shutil", "soundfile", "subprocess"}


def imported_by(path):
    """Full names, from imports inside functions too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


IMPORTS = [
    (path.relative_to(PACKAGE).with_suffix(""), name.split("."))
    for path in sorted(PACKAGE.rglob("*.py"))
    for name in imported_by(path)
]


def test_every_part_has_a_layer():
    assert {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")} <= set(
        LEVEL
    )


def test_imports_go_one_way():
    assert not [
        f"{module} imports {name[1]}"
        for module, name in IMPORTS
        if name[0] == "spkrec"
        and name[1] not in ("__version__", module.parts[0])
        and LEVEL.get(name[1], len(LAYERS)) >= LEVEL[module.parts[0]]
    ]


def test_numerical_code_knows_no_files_and_no_command_line():
    assert not [
        f"{module} imports {'.'.join(name)}"
        for module, name in IMPORTS
        if module.parts[0] in NUMERICAL and {name[0], ".".join(name[:2])} & FILES_AND_COMMANDS
    ]


def test_tools_share_code_only_through_common():
    assert not [
        f"{module} imports {name[2]}"
        for module, name in IMPORTS
        if module.parts[0] == "tools" and name[:2] == ["spkrec", "tools"] and name[2] != "common"
    ]


def test_one_module_imports_kaldiio():
    assert {module.as_posix() for module, name in IMPORTS if name[0] == "kaldiio"} == {"io/codec"}


def test_no_recipe_option_is_hidden_by_a_variable_of_the_parser():
    declared = re.findall(r"^ *local (.*)", (ROOT / "utils/options.sh").read_text(), re.MULTILINE)
    hidden = set(re.findall(r"(?:^| )(\w+)(?==| |$)", " ".join(declared)))
    scripts = "".join(
        path.read_text() for name in ("egs/*", "local", "utils") for path in ROOT.glob(f"{name}/*.sh")
    )
    options = set(re.findall(r"^option (\w+)", scripts, re.MULTILINE))
    assert "value" in hidden and "seed" in options and not hidden & options


def test_files_stay_small():
    limits = {"pylib/**/*.py": 400, "tests/**/*.py": 400, "*/*.sh": 150, "*/*/*.sh": 150}
    assert not [
        path
        for pattern, limit in limits.items()
        for path in ROOT.glob(pattern)
        if ".venv" not in path.parts and len(path.read_bytes().splitlines()) > limit
    ]
