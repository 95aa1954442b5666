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
    "functions",
    "blocks",
    "loopback",
    "commands",
)
# For docs/speed.md: the function that gives a suite's tables of speed alone, and its `full`.
SPEED_SUITES = {
    "functions": ("tables", False),
    "blocks": ("tables", False),
    "models": ("tables", True),
    "loopback": ("tables", True),
    "commands": ("tables", True),
    "polar": ("speed_tables", True),
    "nr": ("tables", True),
    "fec": ("tables", True),
    "link": ("tables", True),
    "radar": ("tables", True),
    "channels": ("tables", False),
    "evaluation": ("speed_tables", False),
    "cluster": ("tables", False),
}


class Table(NamedTuple):
    title: str
    rows: list[dict[str, str]]


def figure(value: float) -> str:
    """Three digits, or all of those before the point."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
