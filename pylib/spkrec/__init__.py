"""Speaker recognition on an ordinary CPU. `System` opens a trained system; the estimators are its models."""

from importlib import import_module
from typing import TYPE_CHECKING

from spkrec.errors import NoSpeechError, SpkrecError

if TYPE_CHECKING:
    from spkrec.estimators.back_ends import Cosine, Elm, Ldrl, Plda
    from spkrec.estimators.embedders import ExtendedSupervector, IvectorExtractor, Ubm
    from spkrec.estimators.features import compute_features
    from spkrec.system.api import Comparison, Decision, Diarization, Match, Speaker, System, Window

__all__ = [
    "Comparison",
    "Cosine",
    "Decision",
    "Diarization",
    "Elm",
    "ExtendedSupervector",
    "IvectorExtractor",
    "Ldrl",
    "Match",
    "NoSpeechError",
    "Plda",
    "Speaker",
    "SpkrecError",
    "System",
    "Ubm",
    "Window",
    "compute_features",
]
__version__ = "0.1.0"

# Where each name lives, if not in system.api.
_ESTIMATORS = {
    "estimators.back_ends": ("Cosine", "Elm", "Ldrl", "Plda"),
    "estimators.embedders": ("ExtendedSupervector", "IvectorExtractor", "Ubm"),
    "estimators.features": ("compute_features",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imported on first use, since every tool and launcher starts here and NumPy takes a while."""
        if name not in __all__:
            raise AttributeError(f"module 'spkrec' has no attribute '{name}'")
        module = next((module for module, names in _ESTIMATORS.items() if name in names), "system.api")
        return getattr(import_module(f"spkrec.{module}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
