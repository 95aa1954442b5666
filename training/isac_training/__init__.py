"""Trains gr-isac models in torch and exports them as model folders.

trained = isac_training.train(isac_training.Recipe.of("shaped", steps=4))
trained.save("my-model")
"""

from .channels import Awgn, Rayleigh, RayleighPerSample
from .loop import DivergedError, train
from .losses import JointLoss, bhattacharyya, cross_entropy
from .recipe import Recipe
from .sidelobes import Sidelobes, papr_db
from .trained import Trained

__all__ = [
    "Awgn",
    "DivergedError",
    "JointLoss",
    "Rayleigh",
    "RayleighPerSample",
    "Recipe",
    "Sidelobes",
    "Trained",
    "bhattacharyya",
    "cross_entropy",
    "papr_db",
    "train",
]
