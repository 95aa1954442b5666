"""Mapper and demapper pairs, run from model folders."""

from .folder import ModelError, shipped_models
from .model import Model

__all__ = ["Model", "ModelError", "shipped_models"]
