"""Options that the commands at both ends of the link share."""

import argparse
from typing import Any

from .._native import PulseFormat
from ..link.frames import air_format
from ..recordings.metadata import GEOMETRY


def hertz(text: str) -> float:
    """Such as 2.45e9, 2.45G or 2.45GHz. Nobody tunes in millihertz, so 915m is 915M."""
    number = text.lower().removesuffix("hz")
    for prefix, exponent in (("k", "e3"), ("m", "e6"), ("g", "e9")):
        if number.endswith(prefix):
            number = number.removesuffix(prefix).rstrip() + exponent
    return float(number)


def add_geometry(parser: argparse.ArgumentParser, description: str) -> None:
    add = parser.add_argument_group("pulse geometry", description).add_argument
    add("--carriers", type=int, metavar="N", help="(default: 64)")
    add("--guard", type=int, metavar="N", help="samples before oversampling (default: 16)")
    add(
        "--cyclic-prefix",
        dest="zero_guard",
        action="store_false",
        default=None,
        help="in place of a guard of zeros",
    )
    add("--oversampling", type=int, metavar="N", help="(default: 2)")
    add("--silence", type=int, metavar="N", help="further zeros after each pulse (default: 0)")


def pulse_format(
    args: argparse.Namespace, stated: PulseFormat | None = None, **defaults: Any
) -> PulseFormat:
    """The options' geometry, which must agree with the one that a recording has `stated`."""
    given = {name: getattr(args, name) for name in GEOMETRY if getattr(args, name) is not None}
    for name, value in given.items():
        if stated and value != getattr(stated, name):
            raise ValueError(f"the recording states {name} {getattr(stated, name)}, not {value}")
        if abs(value) >= 2**31:
            raise ValueError(f"{name} cannot be {value}")
    return stated or air_format(**defaults | given)
