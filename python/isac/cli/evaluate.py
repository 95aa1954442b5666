"""`gr_isac evaluate`: error rates, price, sidelobes and information, as tables, JSON and plots."""

import argparse
import math
import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..evaluation import Settings, evaluate
from ..evaluation.settings import MAX_SNR_POINTS
from ..evaluation.shaped_qam import SHAPED_QAMS
from .pool_options import add_pool_arguments, pool_options


def _word(text: str) -> int | float | str:
    """A number if it is one, such as 2e6. `Settings` says what is wrong with it."""
    for kind in (int, float):
        try:
            value = kind(text)
        except ValueError:
            continue
        return int(value) if math.isfinite(value) and value % 1 == 0 else value
    return text


def number_list(text: str) -> list[Any]:
    """Words between commas, each of which may be FIRST:LAST or FIRST:LAST:STEP."""
    values: list[Any] = []
    for word in text.split(","):
        if ":" not in word:
            values.append(_word(word))
            continue
        try:
            first, last, step = map(
                float, (word if word.count(":") > 1 else f"{word}:1").split(":")
            )
            count = math.floor((last - first) / step + 1e-9) + 1
        except (ValueError, ArithmeticError):
            count = 0
        if not 1 <= count <= MAX_SNR_POINTS:
            raise argparse.ArgumentTypeError(
                f"{word!r} is not FIRST:LAST or FIRST:LAST:STEP of 1 to {MAX_SNR_POINTS} values"
            )
        values += [round(first + index * step, 6) for index in range(count)]
    return values


def _add_settings(parser: argparse.ArgumentParser) -> None:
    for setting in fields(Settings):
        rules, default = setting.metadata, getattr(Settings, setting.name)
        option, text = "--" + setting.name.replace("_", "-"), rules["help"].replace("%", "%%")
        if isinstance(default, bool):
            parser.add_argument(option, action=argparse.BooleanOptionalAction, help=text)
            continue
        many = rules.get("many")
        if "limits" not in rules:
            text += f": {'any' if many else 'one'} of {', '.join(map(str, rules['choices']))}"
        if default is not None:
            shown = (
                ",".join(f"{each:g}" for each in default) if many and "limits" in rules else default
            )
            text += f" (default: {'all' if shown == rules.get('choices') else shown})"
        read: Callable[[str], Any] = number_list if many else _word
        parser.add_argument(option, type=read, metavar="LIST" if many else "X", help=text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "A LIST has commas, and ranges: --snr-db -5,0:12:0.5. Run it again to resume."
    parser.add_argument(
        "models",
        nargs="+",
        metavar="MODEL",
        help=f"shipped names, folders, baselines such as 64qam, {' or '.join(SHAPED_QAMS)}",
    )
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("evaluation"),
        metavar="DIR",
        help="for the tables, JSON and plots (default: evaluation)",
    )
    _add_settings(parser)
    add_pool_arguments(parser)


def run(args: argparse.Namespace) -> None:
    given = {setting.name: getattr(args, setting.name) for setting in fields(Settings)}
    evaluation = evaluate(
        args.models,
        output=args.output,
        progress=sys.stderr.isatty(),
        **pool_options(args),
        **{name: value for name, value in given.items() if value is not None},
    )
    print(evaluation.table(curves=args.snr_db is not None or args.measures == ["curves"]))
    print(f"Tables, JSON and plots are in {args.output}", file=sys.stderr)
