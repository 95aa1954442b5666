"""Networks as ONNX graphs that hold nothing of the machine that made them."""

import copy
import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import torch
from torch import Tensor, nn

_OPSET = 18


def to_onnx(network: nn.Module, examples: dict[str, Tensor], output: str) -> bytes:
    """The graph of `network`, with the names in `examples` as inputs of any number of pulses."""
    pulses = torch.export.Dim("pulses")
    # With gradients on, torch 2.8 cannot export a parameter divided by an integer.
    frozen = copy.deepcopy(network).eval().requires_grad_(False)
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
        raise RuntimeError(f"cannot export the network that makes {output}: {cause}") from error
    assert program is not None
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
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            yield
    finally:
        logging.disable(logging.NOTSET)
