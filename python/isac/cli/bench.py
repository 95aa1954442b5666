"""`gr_isac bench`: speed on this machine, beside the peers that are installed."""

import argparse
from importlib import import_module

from .. import benchmarks
from ..benchmarks.timing import one_core
from ..display.table import format_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "suite",
        nargs="?",
        choices=benchmarks.SUITES,
        default=benchmarks.SUITES[0],
        help="what to measure (default: %(default)s)",
    )
    parser.add_argument("--full", action="store_true", help="every table; takes minutes")


def run(args: argparse.Namespace) -> None:
    suite = import_module(f".{args.suite}", benchmarks.__name__)
    with one_core():
        for table in suite.tables(args.full):
            print(f"{table.title}\n{format_table(table.rows)}\n", flush=True)
