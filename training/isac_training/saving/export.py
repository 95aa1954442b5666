"""Networks as ONNX graphs that hold nothing of the machine that made them."""

import copy
import io
import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import torch
from onnxscript.optimizer import optimize
from torch import nn

from ..recipe import Recipe

_OPSET = 18
# Any number will do, but for 0 and 1, which the exporter takes for constants.
_EXAMPLE_PULSES = 3
_MAX_FOLDED = 1 << 20  # elements


def mapper_graph(mapper: nn.Module, recipe: Recipe) -> bytes:
    shapes = {"bits": (recipe.bits_per_pulse,), "snr_db": ()}
    return _to_onnx("mapper", mapper, shapes, "symbols")


def demapper_graph(demapper: nn.Module, recipe: Recipe) -> bytes:
    shapes = {"symbols": (recipe.carriers, 2), "noise_var": (recipe.carriers,), "snr_db": ()}
    return _to_onnx("demapper", demapper, shapes, "llr")


def _to_onnx(
    part: str, network: nn.Module, shapes: Mapping[str, tuple[int, ...]], output: str
) -> bytes:
    """The graph of `network`, whose inputs have these names, and these shapes for each pulse."""
    examples = {name: torch.ones(_EXAMPLE_PULSES, *shape) for name, shape in shapes.items()}
    pulses = torch.export.Dim("pulses")
    # With gradients on, torch 2.8 cannot export a parameter divided by an integer.
    frozen = copy.deepcopy(network).cpu().eval().requires_grad_(False)
    try:
        with _quiet_exporter():
            program = torch.onnx.export(
                frozen,
                tuple(examples.values()),
                input_names=list(examples),
                output_names=[output],
                dynamic_shapes=[{0: pulses}] * len(examples),
                opset_version=_OPSET,
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        # Its message runs to hundreds of lines.
        cause = str(error.__cause__ or error).strip().splitlines()[0]
        raise RuntimeError(f"cannot export the {part} to ONNX: {cause}") from error
    assert program is not None
    # Constants are not folded when a graph loads, and the exporter folds only small ones.
    optimize(program.model, input_size_limit=_MAX_FOLDED, output_size_limit=_MAX_FOLDED)
    model = program.model_proto
    _strip_notes(model)
    return model.SerializeToString(deterministic=True)


def _strip_notes(message: Any) -> None:
    """The exporter notes source paths and stack traces on every level of the model."""
    for field, value in message.ListFields():
        if field.name in ("metadata_props", "doc_string", "value_info"):
            message.ClearField(field.name)
        elif field.message_type:
            for part in [value] if hasattr(value, "ListFields") else value:
                _strip_notes(part)


@contextmanager
def _quiet_exporter() -> Iterator[None]:
    """It warns of its own internals, and of torchvision's absence."""
    logging.disable(logging.WARNING)
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            redirect_stdout(io.StringIO()),
            redirect_stderr(io.StringIO()),
        ):
            yield
    finally:
        logging.disable(logging.NOTSET)
