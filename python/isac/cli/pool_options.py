"""The options that say where jobs run, shared by `evaluate`, `paper` and `train --sweep`."""

import argparse
from typing import Any

from ..jobs import WAIT_S


def add_pool_arguments(parser: argparse.ArgumentParser, title: str = "where the jobs run") -> None:
    group = parser.add_argument_group(title)
    group.add_argument(
        "--workers", type=int, metavar="N", help="on this machine (default: one for each core)"
    )
    group.add_argument(
        "--scheduler", metavar="ADDRESS", help="of a Dask cluster, such as tcp://host:8786"
    )
    group.add_argument(
        "--wait-s",
        type=float,
        metavar="X",
        help=f"how long to wait for the scheduler, and for a worker (default: {WAIT_S:g})",
    )


def pool_options(args: argparse.Namespace) -> dict[str, Any]:
    """Those arguments of `Pool` that were given."""
    if args.wait_s is not None and args.scheduler is None:
        raise ValueError("--wait-s belongs to --scheduler")
    options = {name: getattr(args, name) for name in ("workers", "scheduler", "wait_s")}
    return {name: value for name, value in options.items() if value is not None}
