"""The command line that `gr_isac train` and `python -m isac_training` share."""

import argparse
import json
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from .folder import check_free
from .loop import train
from .recipe import KINDS, Recipe, flag

Measure = Callable[[Path], dict[str, float]]
Outcome = dict[str, Any]

_SWEEP_FACTORS = (0.4, 0.7, 1.0, 1.3)
_SWEEP_SEEDS = 3
_MAX_SWEEP = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="the model folder to write")
    parser.add_argument("--overwrite", action="store_true", help="replace a model that is there")
    parser.add_argument("--description", help="one line for `gr_isac models`")
    parser.add_argument("--device", default="cpu", help="cpu (default), cuda or cuda:N")
    parser.add_argument("--quiet", action="store_true", help="show no progress bar")
    parser.add_argument(
        "--sweep",
        type=float,
        nargs="*",
        metavar="LAMBDA",
        help="train a model in FOLDER for each λ and seed (default: four values around --lambda)",
    )
    parser.add_argument(
        "--seeds", type=int, help=f"for each λ of a sweep (default: {_SWEEP_SEEDS})"
    )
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


def _make_model(
    recipe: Recipe, folder: Path, args: argparse.Namespace, measure: Measure | None
) -> dict[str, float]:
    trained = train(recipe, device=args.device, progress=not args.quiet)
    figures = trained.save(folder, args.overwrite, args.description, measure)
    print(f"wrote {folder}")
    for name, value in figures.items():
        print(f"  {name:<22}{value:6.2f}")
    return figures


def _sweep_recipes(recipe: Recipe, args: argparse.Namespace) -> dict[Path, Recipe]:
    if args.weight is not None and args.sweep:
        raise ValueError("give the values of λ to --sweep, or their middle to --lambda, not both")
    weights = sorted(set(args.sweep or [round(recipe.weight * x, 6) for x in _SWEEP_FACTORS]))
    seeds = _SWEEP_SEEDS if args.seeds is None else args.seeds
    if not 1 <= seeds * len(weights) <= _MAX_SWEEP:
        raise ValueError(f"a sweep has from 1 to {_MAX_SWEEP} models, not {seeds * len(weights)}")
    return {
        args.folder / f"lambda-{weight}-seed-{seed}": replace(recipe, weight=weight, seed=seed)
        for weight in weights
        for seed in range(recipe.seed, recipe.seed + seeds)
    }


def run(args: argparse.Namespace, measure: Measure | None = None) -> list[Outcome]:
    """Trains, saves and prints one model, or those of a sweep."""
    recipe = recipe_from(args)
    if args.sweep is None and args.seeds is not None:
        raise ValueError("--seeds belongs to --sweep; one model has one --seed")
    recipes = {args.folder: recipe} if args.sweep is None else _sweep_recipes(recipe, args)
    for folder in recipes:
        check_free(folder, args.overwrite)
    outcomes = [
        {"model": folder.name, "lambda": each.weight, "seed": each.seed}
        | _make_model(each, folder, args, measure)
        for folder, each in recipes.items()
    ]
    if args.sweep is not None:
        (args.folder / "sweep.json").write_text(json.dumps(outcomes, indent=1) + "\n")
    return outcomes
