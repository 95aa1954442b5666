"""How every command reads its words."""

import argparse
import re
from pathlib import Path
from typing import Any, NoReturn


def whole_number(text: str) -> int:
    """Such as 20000, 20_000 or 2e4."""
    try:
        return int(text)
    except ValueError:
        if (value := float(text)).is_integer():
            return int(value)
        raise


def path_or_dash(text: str) -> Path:
    """The shell leaves the ~ of --out=~/x alone, and nobody wants a folder named ~."""
    return Path(text).expanduser() if text.startswith("~/") else Path(text)


def _path(text: str) -> Path:
    if text == "-":
        raise argparse.ArgumentTypeError("needs a name, not - for a standard stream")
    return path_or_dash(text)


class Parser(argparse.ArgumentParser):
    """Options of `type=int` take 2e4, those of `type=Path` take ~/x, and an error is one line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("type", int, whole_number)  # type: ignore[arg-type]
        self.register("type", Path, _path)  # type: ignore[arg-type]
        # Otherwise argparse takes a value such as -8M or -22:-18 for an option.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see {self.prog} --help\n")
