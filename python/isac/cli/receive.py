"""`gr_isac receive`: a file from samples."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from .._native import PulseFormat
from ..blocks.receiver import receiver
from ..link.receiving import DEFAULT_SAMPLE_RATE
from ..recordings import Recording, recording_source
from ..transfer import FileAssembler, IncompleteFile
from ..transfer.flowgraphs import running
from ..transfer.tally import FrameTally
from . import link_options

QUEUE_FRAMES = 256


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    origin = parser.add_mutually_exclusive_group(required=True)
    origin.add_argument(
        "recording",
        nargs="?",
        type=Path,
        metavar="RECORDING",
        help="X.sigmf-meta, an archive, or a raw file with --rate",
    )
    add("--out", type=Path, required=True, metavar="FILE", help="written only if all of it arrived")
    add("--overwrite", action="store_true", help="replace a file that is there")
    add("--file", default="", metavar="ID", help="one of several files: the start of its SHA-256")
    add(
        "--models",
        action="append",
        default=[],
        metavar="DIR",
        help="a model folder, or a folder of them, beside the shipped models; may be repeated",
    )
    add("--rate", type=link_options.hertz, help="samples a second of a raw file, such as 20M")
    add("--datatype", help="of a raw file, such as ci16_le (default: by its suffix, or cf32_le)")
    add("--channel", type=int, default=0, metavar="N", help="where there are several (default: 0)")
    add("--list-size", type=int, default=8, metavar="N", help="of the polar decoder (default: 8)")
    add("--provider", choices=("cpu", "cuda"), default="cpu", help="(default: cpu)")
    link_options.add_geometry(parser, "For samples that do not state it.")


class Source(NamedTuple):
    """A row of blocks that gives samples. `samples` is None for an endless stream."""

    blocks: list[Any]
    rate_hz: float
    pulse_format: PulseFormat | None
    samples: int | None


@contextmanager
def _source(args: argparse.Namespace) -> Iterator[Source]:
    with Recording(
        args.recording,
        args.rate,
        args.datatype,
        channel=args.channel,
        default_rate_hz=DEFAULT_SAMPLE_RATE,  # decoding needs none
    ) as recording:
        if args.out.exists() and any(map(args.out.samefile, recording.files)):
            raise ValueError(f"--out would replace the recording, {args.out}")
        blocks = [recording_source(recording)]
        yield Source(blocks, recording.rate_hz, recording.pulse_format, recording.samples)


def _listen(args: argparse.Namespace, source: Source, assembler: FileAssembler) -> FrameTally:
    listener = receiver(
        link_options.pulse_format(args, source.pulse_format),
        models=args.models,
        sample_rate=source.rate_hz,
        list_size=args.list_size,
        queue_frames=QUEUE_FRAMES,
        provider=args.provider,
    )
    tally = FrameTally()
    with (
        running(*source.blocks, listener),
        tqdm(total=source.samples, unit="S", unit_scale=True, leave=False, disable=None) as bar,
    ):
        for frame in listener.frames():
            tally.add(frame)
            bar.update(frame.offset - bar.n)
            if frame.ok:
                assembler.add(frame.payload)
                if source.samples is None and assembler.complete:
                    break
    return tally


def run(args: argparse.Namespace) -> None:
    with _source(args) as source, FileAssembler(args.out, args.file, args.overwrite) as assembler:
        tally = _listen(args, source, assembler)
        print(tally.summary(assembler.duplicates, assembler.other_packets), flush=True)
        try:
            file = assembler.finish()
        except IncompleteFile as error:
            raise IncompleteFile("\n".join([str(error), *tally.advice()])) from None
    print(f"wrote {args.out}: file {file.name}, {file.file_bytes:,} bytes, SHA-256 checked")
