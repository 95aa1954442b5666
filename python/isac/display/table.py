"""Plain-text tables for the command line."""

import re
from collections.abc import Mapping, Sequence

_FIGURE = re.compile(r"[-+<>]? ?\d|-$|$")


def format_table(rows: Sequence[Mapping[str, str]]) -> str:
    """The first row's keys are the titles. Columns of figures are aligned to the right."""
    columns: list[list[str]] = []
    for title in rows[0]:
        # Names and descriptions come from files: they must not steer the terminal.
        cells = ["".join(c if c.isprintable() else " " for c in row[title]) for row in rows]
        is_figures = columns and all(_FIGURE.match(cell) and len(cell) < 30 for cell in cells)
        align = str.rjust if is_figures else str.ljust
        width = max(map(len, [title, *cells]))
        columns.append([align(cell, width) for cell in (title, *cells)])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def format_markdown(rows: Sequence[Mapping[str, str]]) -> str:
    """The same for a Markdown page."""
    titles = list(rows[0])
    lines = [titles, ["---"] * len(titles), *([row[title] for title in titles] for row in rows)]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)
