"""Speaker recognition on an ordinary CPU. `System` opens a trained system."""

from importlib import import_module
from typing import TYPE_CHECKING

from spkrec.errors import NoSpeechError, SpkrecError

if TYPE_CHECKING:
    from spkrec.system.api import Decision, Match, Speaker, System, Window

__all__ = ["Decision", "Match", "NoSpeechError", "Speaker", "SpkrecError", "System", "Window"]
__version__ = "0.1.0"

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imported on first use, since every tool and launcher starts here and NumPy takes a while."""
        if name not in __all__:
            raise AttributeError(f"module 'spkrec' has no attribute '{name}'")
        return getattr(import_module("spkrec.system.api"), name)
