"""What `gr_isac bench` measures. Each suite is a module with `tables(full)`, listed in SUITES."""

from typing import NamedTuple

SUITES = (
    "polar",
    "fec",
    "nr",
    "evaluation",
    "cluster",
    "radar",
    "detection",
    "link",
    "link_loss",
    "link_air",
    "models",
    "channels",
)


class Table(NamedTuple):
    title: str
    rows: list[dict[str, str]]
