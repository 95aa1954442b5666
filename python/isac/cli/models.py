"""`gr_isac models`: lists models with their figures, or writes a baseline as a folder."""

import argparse
import shlex
from dataclasses import replace
from pathlib import Path

from ..display.table import format_table
from ..model import Model, shipped_models

FIGURE_COLUMNS = {
    "pslr_db": ("PSLR dB", "{:.2f}"),
    "pslr_gain_db": ("gain dB", "{:+.2f}"),
    "price_db": ("price dB", "{:+.2f}"),
    "papr_db": ("PAPR dB", "{:.2f}"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models", nargs="*", metavar="MODEL", help="names or folders (default: the shipped models)"
    )
    parser.add_argument(
        "--commands", action="store_true", help="show the command that made each model"
    )
    making = parser.add_argument_group("writing a baseline")
    making.add_argument("--make", metavar="NAME", help="a baseline such as 64qam or 8psk")
    making.add_argument("--carriers", type=int, default=64, help="(default: 64)")
    making.add_argument("--output", type=Path, metavar="DIR", help="a new folder (default: NAME)")


def _make_baseline(name: str, carriers: int, folder: Path) -> Model:
    files = Model.baseline(name, carriers).files
    command = shlex.join(["gr_isac", "models", "--make", name, "--carriers", str(carriers)])
    info = files.info | {
        "description": f"Gray-labelled {name.upper()} with exact LLRs",
        "made_by": {"command": command, "seed": None},
    }
    Model(replace(files, info=info)).save(folder)
    return Model.load(folder)


def _row(model: Model, with_command: bool) -> dict[str, str]:
    row = {
        "model": model.name,
        "kind": model.kind,
        "carriers": str(model.carriers),
        "bits": str(model.bits_per_symbol),
    }
    if with_command:
        return row | {"made by": str((model.info.get("made_by") or {}).get("command", "-"))}
    for key, (title, form) in FIGURE_COLUMNS.items():
        value = (model.info.get("figures") or {}).get(key)
        row[title] = form.format(value) if isinstance(value, int | float) else "-"
    return row | {"description": model.info.get("description") or ""}


def run(args: argparse.Namespace) -> None:
    models = [Model.load(name) for name in args.models or ([] if args.make else shipped_models())]
    if args.make:
        models.append(_make_baseline(args.make, args.carriers, args.output or Path(args.make)))
    print(format_table([_row(model, args.commands) for model in models]))
