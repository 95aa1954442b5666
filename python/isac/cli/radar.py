"""`gr_isac radar`: ranges and velocities from recordings or a simulated scene."""

import argparse
import json
import sys
from contextlib import AbstractContextManager
from pathlib import Path

from ..blocks.radar import radar
from ..files import scratch_beside
from ..sensing import sources
from ..sensing.calibration import Calibration
from ..sensing.dwell import Detection, Dwell
from ..sensing.scene import Scene
from ..sensing.settings import CFARS, CLUTTER_MODES, FILTERS, WINDOWS, RadarSettings

QUEUED_DWELLS = 8
DEFAULT = " (default: %(default)s)"
JSON_DIGITS = {"time_s": 9, "range_m": 3, "velocity_mps": 4, "snr_db": 2, "level_db": 2}
TITLES = f"{'time s':>12}  {'range m':>8}  {'velocity m/s':>12}  {'SNR dB':>6}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("samples").add_argument
    add("--tx", type=Path, metavar="SIGMF", help="a recording of what was sent")
    add("--rx", type=Path, metavar="SIGMF", help="its echo, from the same instant on")
    add("--simulate", action="store_true", help="a walker, a car and a van among clutter")
    add("--seconds", type=float, default=0.24, help="to simulate" + DEFAULT)
    add("--model", default="balanced", help="to simulate" + DEFAULT)
    add("--seed", type=int, default=0, help="of the simulation" + DEFAULT)

    add = parser.add_argument_group("device delay").add_mutually_exclusive_group().add_argument
    add("--calibration", type=Path, metavar="FILE", help="from `gr_isac calibrate`")
    add("--delay-samples", type=float, default=0.0, metavar="N", help="if you know it" + DEFAULT)

    add = parser.add_argument_group("processing").add_argument
    usual = RadarSettings
    add("--dwell-pulses", type=int, metavar="N", help="in a map (default: as many as last 0.12 s)")
    add("--min-range", type=float, metavar="M", help="(default: a third of the resolution)")
    add("--max-range", type=float, metavar="M", help="(default: one pulse interval)")
    add("--max-velocity", type=float, default=usual.max_velocity_mps, metavar="M/S", help=DEFAULT)
    add("--filter", choices=FILTERS, default=usual.filter, help=DEFAULT)
    add("--range-window", choices=WINDOWS, default=usual.range_window, help=DEFAULT)
    add("--doppler-window", choices=WINDOWS, default=usual.doppler_window, help=DEFAULT)
    add("--clutter", choices=CLUTTER_MODES, default=usual.clutter, help=DEFAULT)
    add("--drift-order", type=int, metavar="N", help="of the clutter (default: 1 from 20 ms on)")
    add("--cfar", choices=CFARS, default=usual.cfar, help=DEFAULT)
    add("--pfa", type=float, default=usual.pfa, help="false alarms per map cell" + DEFAULT)
    add("--training-cells", type=int, default=usual.training_cells, metavar="N", help=DEFAULT)

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="one object a line")
    add("--plot", type=Path, metavar="FILE", help="save the map of the last whole dwell")


def _source(args: argparse.Namespace) -> AbstractContextManager[sources.Source]:
    if args.simulate and not (args.tx or args.rx):
        return sources.simulated(Scene(seed=args.seed), args.model, args.seconds)
    if args.tx and args.rx and not args.simulate:
        return sources.recorded(args.tx, args.rx)
    raise ValueError("give either --tx and --rx, or --simulate")


def _settings(args: argparse.Namespace, source: sources.Source) -> RadarSettings:
    delay_samples = args.delay_samples
    if args.calibration:
        delay_samples = Calibration.load(args.calibration).delay_for(source.rate_hz, source.device)
    same_name = "dwell_pulses filter range_window doppler_window clutter drift_order cfar pfa"
    settings = RadarSettings(
        rate_hz=source.rate_hz,
        freq_hz=source.freq_hz,
        format=source.format,
        delay_samples=delay_samples,
        min_range_m=args.min_range,
        max_range_m=args.max_range,
        max_velocity_mps=args.max_velocity,
        training_cells=args.training_cells,
        **{name: getattr(args, name) for name in same_name.split()},
    )
    return settings if source.samples is None else settings.fitted_to(source.samples)


def _line(found: Detection, as_json: bool) -> str:
    if not as_json:
        return (
            f"{found.time_s:12.3f}  {found.range_m:8.1f}  {found.velocity_mps:+12.2f}  "
            f"{found.snr_db:6.1f}"
        )
    return json.dumps({name: round(getattr(found, name), n) for name, n in JSON_DIGITS.items()})


def _check_plot(path: Path) -> None:
    from matplotlib.backend_bases import FigureCanvasBase

    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise ValueError(f"--plot needs a picture's name, such as map.png, not {path}")
    with scratch_beside(path):
        pass


def run(args: argparse.Namespace) -> None:
    if args.plot:
        _check_plot(args.plot)
    with _source(args) as source:
        block = radar(_settings(args, source), QUEUED_DWELLS)
        print(block.settings.summary(), file=sys.stderr)
        source.graph.connect(source.sent, (block, 0))
        source.graph.connect(source.echo, (block, 1))
        if source.faults:
            source.graph.msg_connect(source.faults, "async_msgs", block, "faults")
        if not args.json:
            print(TITLES)
        shown: Dwell | None = None
        detections = 0
        for dwell in block.results(source.graph):
            for found in dwell.detections:
                print(_line(found, args.json))
            sys.stdout.flush()
            detections += len(dwell.detections)
            if shown is None or dwell.pulses >= shown.pulses:
                shown = dwell
        source.check()
    print(f"detections: {detections}, dwells: {block.dwells()}", file=sys.stderr)
    if dropped := block.dropped_dwells():
        print(f"dwells dropped for gaps, late bursts or retunes: {dropped}", file=sys.stderr)
    if shown is None:
        raise RuntimeError("no burst had an unbroken echo that is long enough for a dwell")
    if args.plot:
        from ..display.radar import save_map

        save_map(shown, args.plot)
