"""Where PyTorch is not installed, every module must import, but for the two that train the network."""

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
    if path.stem not in ("xvector_descent", "xvector_rounds"):
        import_module(".".join(("spkrec", *parts)))
