"""`gr_isac measure`: BER, price and PSLR of models through real radios, beside the simulation."""

import argparse
import math
import sys
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import blocks, gr
from tqdm import tqdm

from ..evaluation import evaluate
from ..evaluation.measure import check_writable
from ..evaluation.results import Evaluation
from ..evaluation.scheme import reference_name
from ..experiment import Plan, analyse
from ..experiment.plan import SETTINGS
from ..experiment.source import BurstSource
from ..files import scratch_beside
from ..link.models import load
from ..link.receiving import DEFAULT_SAMPLE_RATE
from ..model import Model
from ..recordings import Recording, RecordingWriter
from ..transfer.flowgraphs import running_rows
from . import link_options, radio_options
from .evaluate import number_list

PROBE_PACKETS = 20
SWEEP_DB = (-3.0, 2.0, 0.5)  # around the simulated Es/N0 for the wanted BER: first, last, step
DATATYPE = "ci16_le"  # a USRP delivers no more, and the disk has half as much to take


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("models", nargs="+", metavar="MODEL", help="shipped names or folders; QAM is added")
    where = parser.add_mutually_exclusive_group(required=True).add_argument
    where("--usrp", metavar="ARGS", help=radio_options.USRP_HELP)
    where("--to", type=Path, metavar="X.sigmf-meta", help="only write the signal to a recording")
    where("--from", dest="recording", type=Path, metavar="X", help="only analyse a recording")
    add("--only", choices=("transmit", "receive"), help="for radios on two computers")
    add("--duration", type=float, metavar="S", help="of --only receive (default: until Ctrl-C)")
    add("--freq", type=link_options.hertz, help="the carrier frequency, such as 2.45G")
    add("--rate", type=link_options.hertz, help="samples a second (default: 20M)")
    add("--output", type=Path, default=Path("measurement"), metavar="DIR", help="(%(default)s)")
    add("--overwrite", action="store_true", help="replace recordings that are there")
    add("--ber", type=float, default=1e-4, help="where prices are taken (default: %(default)s)")
    add = parser.add_argument_group("plan", "Both ends need the same one.").add_argument
    add(
        "--levels-db",
        type=number_list,
        metavar="LIST",
        help="below --amplitude, such as 0,-22:-18:0.5 (default: chosen by a probe; without both "
        "radios, 0,-10,-25:-17)",
    )
    add("--packets", type=int, metavar="N", help=f"of each model and level ({Plan.packets})")
    add("--packet-bytes", type=int, metavar="N", help=f"(default: {Plan.packet_bytes})")
    add("--pulses", type=int, metavar="N", help="isolated ones of each model (10 for each packet)")
    add("--code", choices=("paper", "pulse"), help=f"(default: {Plan.code}, as in evaluate)")
    add("--amplitude", type=float, help=f"RMS at level 0 (default: {Plan.amplitude})")
    add("--seed", type=int, help="of the payloads (default: 0)")
    link_options.add_geometry(parser, "The models set the number of carriers.")
    radio_options.add_arguments(parser, transmit=True, receive=True)


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _models(names: list[str], carriers: int | None) -> tuple[Model, ...]:
    """With the uniform QAM of the first one's size in front."""
    carriers = carriers or Model.load(names[0]).carriers
    models = [load(name, carriers) for name in names]
    if name := reference_name(models[0].bits_per_symbol):
        reference = load(name, carriers)
        models = [reference, *(model for model in models if model.checksum != reference.checksum)]
    return tuple(models)


def _plan(args: argparse.Namespace, recording: Recording | None = None) -> Plan:
    geometry = recording.pulse_format if recording else None
    models = _models(args.models, geometry.carriers if geometry else args.carriers)
    format = link_options.pulse_format(args, geometry, carriers=models[0].carriers)
    given = {name: getattr(args, name) for name in SETTINGS if getattr(args, name) is not None}
    if not (stated := recording and recording.fields.get("plan")):
        return Plan(models, format, **{"pulses": 10 * given.get("packets", Plan.packets)} | given)
    try:
        plan = Plan(models, format, **{name: stated[name] for name in SETTINGS})
        names, checksums = (
            [model[key] for model in stated["models"]] for key in ("name", "checksum")
        )
    except (KeyError, TypeError) as error:
        raise ValueError(f"the recording's isac:plan is damaged: {error!r}") from None
    if checksums != [model.checksum for model in models]:
        raise ValueError(f"the recording was made with other models, in this order: {names}")
    for name in given:
        if getattr(replace(plan, **{name: given[name]}), name) != getattr(plan, name):
            raise ValueError(f"the recording states {name} {stated[name]}, not {given[name]}")
    return plan


def _simulate(plan: Plan, ber: float) -> Evaluation:
    """More precise than the measurement can be, and no more."""
    pulses = plan.packets * len(plan.frame(plan.slot(len(plan.models))).data_pulses)
    return evaluate(
        plan.models,
        measures=("price", "curves"),
        code=plan.code,
        ber=ber,
        max_pulses=max(10 * pulses, math.ceil(20 / ber) if ber > 0 else 1),
        progress=sys.stderr.isatty(),
    )


def _probed_levels(plan: Plan, radios: radio_options.Radios, simulated: Evaluation) -> Plan:
    from ..radio.diagnosis import diagnose
    from ..radio.traffic import exchange

    sink, source, _ = radios
    probe = exchange(sink, source, plan.pulse_format, plan.models[0], PROBE_PACKETS, plan.amplitude)
    if not probe.good:
        raise RuntimeError("; ".join(diagnose(probe, sink, source)))
    # Distortion falls with the level, so a quieter probe shows the noise better.
    quieter_db = min(0.0, 15 - probe.snr_db)
    amplitude = plan.amplitude * 10 ** (quieter_db / 20)
    quiet = exchange(sink, source, plan.pulse_format, plan.models[0], PROBE_PACKETS, amplitude)
    top_db = quiet.snr_db - quieter_db if quiet.heard else probe.snr_db
    needed = [result.needed.value_db for result in simulated if result.needed] or [top_db - 3]
    first, last, step = SWEEP_DB
    wanted_db = np.arange(min(needed) + first, max(needed) + last + step / 2, step)
    levels_db = np.round((np.r_[wanted_db, wanted_db[-1] + 4] - top_db) / step) * step
    _say(f"probe: Es/N0 {probe.snr_db:.1f} dB at level 0")
    if levels_db[-2] > 0:
        _say(f"the curves would need {levels_db[-2]:.0f} dB more --tx-gain to reach their ends")
    return replace(plan, levels_db=(0, *levels_db[levels_db < 0].tolist()))


def _on_air(plan: Plan, radios: radio_options.Radios) -> None:
    from ..radio.traffic import end_after_last_burst

    sink, source, rate_hz = radios
    rows: list[tuple[Any, ...]] = []
    with tqdm(plan.bursts(), "sending", len(plan), False, disable=None if sink else True) as bursts:
        if sink:
            _say(f"sending {len(plan):,} bursts, at least {plan.samples / rate_hz:.3g} s")
            rows.append((BurstSource(bursts), sink))
        if source:
            rows.append((source, blocks.null_sink(gr.sizeof_gr_complex)))
        with running_rows(*rows) as graph, suppress(*[] if sink else [KeyboardInterrupt]):
            if sink and source:
                end_after_last_burst(sink, source)
            elif sink:
                sink.drain()
            else:
                _say("listening; start the transmitter, and press Ctrl-C once it has ended")
            graph.wait()


def _capture(
    args: argparse.Namespace, plan: Plan, simulated: Evaluation | None, scratch: Path
) -> tuple[Plan, Path]:
    """Nothing is analysed while the radios run, so a slow model cannot cause an overflow."""
    sides = {"transmit": args.only != "receive", "receive": args.only != "transmit"}
    format = plan.pulse_format
    received = radio_options.recording_path(args.record or scratch / "air", "received")
    with radio_options.opened(args, format, record=False, **sides) as radios:
        if simulated and not args.only and args.levels_db is None:
            plan = _probed_levels(plan, radios, simulated)
        options = {"fields": {"plan": plan.stated()}, "overwrite": args.overwrite}
        if radios.sink and args.record:
            sent = radio_options.recording_path(args.record, "sent")
            radios.sink.record(sent, format, **options).check_room(plan.samples)
        if radios.source:
            writer = radios.source.record(received, format, datatype=DATATYPE, **options)
            writer.check_room(2 * plan.samples)
            if args.duration is not None:
                radios.source.limit(args.duration)
        _on_air(plan, radios)
    return plan, received


def _write_signal(args: argparse.Namespace, plan: Plan) -> None:
    with RecordingWriter(
        args.to,
        args.rate or DEFAULT_SAMPLE_RATE,
        args.freq,
        plan.pulse_format,
        fields={"plan": plan.stated()},
        overwrite=args.overwrite,
    ) as writer:
        writer.check_room(plan.samples)
        for burst in tqdm(plan.bursts(), total=len(plan), leave=False, disable=None):
            writer.write(burst)
    print(f"wrote {writer.path}: {len(plan):,} bursts, {writer.samples:,} samples")


def run(args: argparse.Namespace) -> None:
    radio_options.refuse_without_radio(args, "only")
    if args.duration is not None and args.only != "receive":
        raise ValueError("--duration needs --only receive")
    if args.usrp is not None:
        radio_options.check_frequency(args)
    if args.to:
        return _write_signal(args, _plan(args))
    if args.only == "transmit":
        _capture(args, _plan(args), None, Path())
        return None
    check_writable(args.output)
    with ExitStack() as stack:
        if args.recording:
            recording = stack.enter_context(Recording(args.recording, args.rate))
            plan = _plan(args, recording)
            simulated = _simulate(plan, args.ber)
        else:
            plan = _plan(args)
            simulated = _simulate(plan, args.ber)
            scratch = stack.enter_context(scratch_beside(args.output))
            plan, path = _capture(args, plan, simulated, scratch)
            recording = stack.enter_context(Recording(path))
        measurement = analyse(plan, recording, simulated, args.ber)
    measurement.save(args.output)
    print(measurement.table())
    _say(f"Tables, JSON and plots are in {args.output}")
    return None
