"""Message ports for hierarchical blocks. With `msg_connect(self, ...)`, one is never freed."""

from typing import Any

from .. import _native


def export_input(outer: Any, port: str, part: Any, part_port: str | None = None) -> None:
    _native.export_input(outer.to_basic_block(), port, part.to_basic_block(), part_port or port)


def export_output(outer: Any, port: str, part: Any, part_port: str | None = None) -> None:
    _native.export_output(outer.to_basic_block(), port, part.to_basic_block(), part_port or port)
