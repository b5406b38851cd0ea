"""Where PyTorch is not installed, every tool must import, and every module that does not itself import it."""

import re
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import spkrec

if find_spec("torch"):
    sys.exit("PyTorch is installed here, so this would prove nothing")
package = Path(spkrec.__file__).parent
for path in sorted(package.rglob("[a-z]*.py")):
    parts = path.relative_to(package).with_suffix("").parts
    if parts[0] == "tools" or not re.search(r"^(import|from) torch\b", path.read_text("utf-8"), re.MULTILINE):
        import_module(".".join(("spkrec", *parts)))
