"""Lay out a working copy of the recipes and the manual.

Example:
  spkrec init my_recipes && my_recipes/egs/demo/run.sh

The copy runs this installation of spkrec, whether or not its venv is active. Files that are already there
are kept, so running it again restores what was deleted and follows an installation that has moved.
"""

import os
import shlex
import sys
from pathlib import Path

from spkrec.errors import require, some
from spkrec.io.files import replacing
from spkrec.log import say
from spkrec.pipeline.layout import recipe_files, recipe_root
from spkrec.tools.common.options import Args, Parser

_LAUNCHER = "utils/spkrec"
_OPENING = "#!/bin/sh\n# Written by `spkrec init`: runs the installation that made this working copy.\n"
_BODY = """python={python}
[ -x "$python" ] && exec "$python" -P -m spkrec "$@"
echo "spkrec: error: $python is gone; install spkrec, and run spkrec init on ${{0%/*/*}} again" >&2
exit 1
"""


def configure(parser: Parser) -> None:
    parser.operand("output", "a folder, new or not")


def _write(path: Path, content: bytes) -> None:
    with replacing(str(path)) as stream:
        stream.write(content)
        if content.startswith(b"#!"):
            mode = os.fstat(stream.fileno()).st_mode
            os.fchmod(stream.fileno(), mode | (mode & 0o444) >> 2)


def run(args: Args) -> None:
    require(args.output, "the folder has an empty name")
    source, folder = recipe_root(), Path(args.output)
    require(folder.is_dir() or not os.path.lexists(folder), f"{folder} is not a folder")
    require(":" not in str(folder.resolve()), f"{folder.resolve()} holds a colon, so it cannot go on PATH")
    require(folder.resolve() != source, f"{folder} is where the recipes come from; choose another folder")
    files = {name: (source / name).read_bytes() for name in recipe_files(source)}
    files[_LAUNCHER] = os.fsencode(_OPENING + _BODY.format(python=shlex.quote(sys.executable)))
    written, kept = 0, []
    for name, content in files.items():
        path = folder / name
        present = path.read_bytes() if path.is_file() else b""
        if present == content:
            continue
        if os.path.lexists(path) and not present.startswith(_OPENING.encode()):
            kept.append(name)
        else:
            _write(path, content)
            written += 1
    if kept:
        say(f"kept what differs from this version's: {some(kept, 10)}")
    demo = shlex.quote(os.path.abspath(folder / "egs/demo/run.sh"))
    say(f"wrote {written} of {len(files)} files; try {demo}")
