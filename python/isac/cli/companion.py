"""`gr_isac companion`: the Companion, able to see a gr-isac that pip put in an environment."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from gnuradio import gr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "flowgraph",
        nargs="?",
        default="isac_loopback.grc",
        help="a .grc file; an installed example is first copied here (default: isac_loopback.grc)",
    )


def _share_folder() -> Path:
    """share/gnuradio under the prefix that this package was installed to."""
    for prefix in Path(__file__).parents:
        if (prefix / "share/gnuradio/examples/isac").is_dir():
            return prefix / "share/gnuradio"
    raise FileNotFoundError("this installation has no share/gnuradio/examples/isac")


def run(args: argparse.Namespace) -> None:
    share = _share_folder()
    if not Path(args.flowgraph).exists():
        examples = {path.name: path for path in sorted(share.glob("examples/isac/*.grc"))}
        if args.flowgraph not in examples:
            raise FileNotFoundError(
                f"{args.flowgraph} is neither a file nor an example ({', '.join(examples)})"
            )
        # The Companion writes its Python beside the flowgraph.
        shutil.copyfile(examples[args.flowgraph], args.flowgraph)
    paths = filter(None, [str(share / "grc/blocks"), os.environ.get("GRC_BLOCKS_PATH")])
    environment = os.environ | {"GRC_BLOCKS_PATH": os.pathsep.join(paths)}
    companion = str(Path(gr.prefix(), "bin/gnuradio-companion"))
    os.execve(sys.executable, [sys.executable, companion, args.flowgraph], environment)
