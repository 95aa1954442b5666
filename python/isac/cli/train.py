"""`gr_isac train`: isac_training's command line, plus the figures that need the polar codec."""

import argparse

from isac_training import command


def add_arguments(parser: argparse.ArgumentParser) -> None:
    command.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    command.run(args)
