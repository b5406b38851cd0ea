"""Where PyTorch is not installed, every module must import, but for those that train networks."""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import spkrec

NEED_TORCH = (
    *(f"embedders/neural/{name}" for name in ("clstm", "layers", "trainer", "uai", "vae", "xvector_module")),
    "pipeline/network_training",
    "pipeline/rounds",
)

if find_spec("torch"):
    sys.exit("PyTorch is installed here, so this would prove nothing")
package = Path(spkrec.__file__).parent
for path in sorted(package.rglob("[a-z]*.py")):
    parts = path.relative_to(package).with_suffix("").parts
    if "/".join(parts) not in NEED_TORCH:
        import_module(".".join(("spkrec", *parts)))
