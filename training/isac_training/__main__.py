"""`python -m isac_training`: `gr_isac train` without the figures that need GNU Radio."""

import argparse
import sys
from collections.abc import Sequence

from . import command


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m isac_training", description="Train a model and write its folder."
    )
    command.add_arguments(parser)
    try:
        command.run(parser.parse_args(argv))
    except (ValueError, OSError, RuntimeError) as error:
        print(f"isac_training: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
