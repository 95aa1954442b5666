"""The command line that `gr_isac train` and `python -m isac_training` share."""

import argparse
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from .folder import check_free
from .loop import train
from .recipe import KINDS, Recipe, flag

Measure = Callable[[Path], dict[str, float]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="the model folder to write")
    parser.add_argument("--overwrite", action="store_true", help="replace a model that is there")
    parser.add_argument("--description", help="one line for `gr_isac models`")
    parser.add_argument("--device", default="cpu", help="cpu (default), cuda or cuda:N")
    parser.add_argument("--quiet", action="store_true", help="show no progress bar")
    group = parser.add_argument_group("recipe")
    for setting in fields(Recipe):
        details = setting.metadata
        form: dict[str, Any] = {"type": type(setting.default)}
        if "choices" in details:
            form["choices"] = details["choices"]
        elif isinstance(setting.default, int | float):
            form["metavar"] = "N" if isinstance(setting.default, int) else "X"
        elif details.get("number"):
            form = {"type": float, "metavar": "X"}
        else:
            form = {"type": float, "nargs": "+", "metavar": "X"}
        help = details["help"] + _defaults_text(setting.name, details.get("kinds", KINDS))
        group.add_argument(flag(setting.name), dest=setting.name, help=help, **form)


def _defaults_text(name: str, kinds: tuple[str, ...]) -> str:
    values = {kind: getattr(Recipe.of(kind), name) for kind in kinds}
    first = values[kinds[0]]
    if first is None:
        return ""
    if name == "kind" or len(set(values.values())) == 1:
        return f" (default: {first})"
    return " (default: " + ", ".join(f"{kind} {value}" for kind, value in values.items()) + ")"


def recipe_from(args: argparse.Namespace) -> Recipe:
    given = {setting.name: getattr(args, setting.name) for setting in fields(Recipe)}
    if given["snr_db"] and len(given["snr_db"]) == 1:
        given["snr_db"] *= 2
    return Recipe.of(**{name: value for name, value in given.items() if value is not None})


def make_model(
    recipe: Recipe, folder: Path, args: argparse.Namespace, measure: Measure | None
) -> dict[str, float]:
    """Trains, saves and prints one model, and returns its figures."""
    check_free(folder, args.overwrite)
    trained = train(recipe, device=args.device, progress=not args.quiet)
    figures = trained.save(folder, args.overwrite, args.description, measure)
    print(f"wrote {folder}")
    for name, value in figures.items():
        print(f"  {name:<22}{value:6.2f}")
    return figures


def run(args: argparse.Namespace, measure: Measure | None = None) -> None:
    make_model(recipe_from(args), args.folder, args, measure)
