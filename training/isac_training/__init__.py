"""Trains gr-isac models in torch and exports them as model folders.

trained = isac_training.train(isac_training.Recipe.of("shaped", steps=4))
trained.save("my-model")
"""

from importlib import import_module
from typing import Any

# Each name is imported on first use: torch takes seconds to load, and help and refusals of the
# command line do without it.
_NAMES_BY_MODULE = {
    "channels": ("Awgn", "Rayleigh", "RayleighPerSample"),
    "loop": ("DivergedError", "train"),
    "objectives.losses": ("JointLoss", "bhattacharyya", "cross_entropy"),
    "recipe": ("Recipe",),
    "objectives.sidelobes": ("Sidelobes", "papr_db"),
    "saving.trained": ("Trained",),
}
_MODULE_BY_NAME = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}
__all__ = sorted(_MODULE_BY_NAME)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_BY_NAME[name]}", __name__), name)
