"""The files of a working copy. The wheel's build runs this too, so it imports nothing of spkrec."""

from pathlib import Path

# Where a wheel keeps them, inside the package.
PACKED = "recipes"

_PATTERNS = (
    "cmd.sh",
    "path.sh",
    "docs/**/*",
    "egs/*/*.sh",
    "egs/*/README.md",
    "egs/*/conf/**/*",
    "local/**/*",
    "steps/**/*",
    "utils/**/*",
)


def recipe_files(root: Path) -> list[str]:
    """The recipes' files under `root`, without anything that a run in a recipe's folder leaves there."""
    found = (path.relative_to(root) for pattern in _PATTERNS for path in root.glob(pattern) if path.is_file())
    return sorted(
        path.as_posix()
        for path in found
        if not path.match("egs/*/path.sh") and not any(part.startswith(".") for part in path.parts)
    )


def recipe_root() -> Path:
    """The folder that holds the recipes: in a wheel's package, or the checkout of an editable install."""
    package = Path(__file__).resolve().parents[1]
    return package / PACKED if (package / PACKED).is_dir() else package.parents[1]
