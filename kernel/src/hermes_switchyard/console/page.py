"""A report as one HTML page: no script, nothing fetched, and every name as text."""

from __future__ import annotations

import html
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from ..contract.contributions import UsageError
from .output import Bar, Card, Table, plain, warn

_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
<main>
<h1>{title}</h1>
<p class="lead">{headline}</p>
<div class="cards">{cards}</div>
{sections}
</main>
</html>
"""
_AXIS_LABELS = 6
_WIDEST_COLUMN_PIXELS = 140


class Column(NamedTuple):
    label: str
    tip: str
    values: Mapping[str, float]
    """By the CSS class that colours each, from the bottom up."""


def text(value: object) -> str:
    return html.escape(plain(value))


def render(title: str, headline: str, cards: Iterable[Card], sections: Iterable[str], style: str = "") -> str:
    return _PAGE.format(
        title=text(title),
        style=resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8") + style,
        headline=text(headline),
        cards="".join(section(label, f"<b>{text(value)}</b>", remark) for label, value, remark in cards),
        sections="\n".join(sections),
    )


def write(path: Path, page: str) -> None:
    try:
        path.expanduser().write_text(page, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    warn(f"Wrote {path}")


def section(title: str, markup: str, note: str = "") -> str:
    """Nothing, if there is no markup."""
    remark = f'<p class="quiet">{text(note)}</p>' if note else ""
    return f"<section><h2>{text(title)}</h2>{markup}{remark}</section>" if markup else ""


def table(shown: Table) -> str:
    def row(tag: str, cells: Sequence[str | Bar]) -> str:
        aligned = (' class="number"' * column.startswith(">") for column in shown.columns)
        return "<tr>" + "".join(f"<{tag}{a}>{_cell(c)}</{tag}>" for a, c in zip(aligned, cells, strict=True)) + "</tr>"

    names = [column.lstrip(">") for column in shown.columns]
    rows = (row("th", names) if any(names) else "") + "".join(row("td", cells) for cells in shown.rows)
    return section(shown.title, f"<table>{rows}</table>", shown.note) if shown.rows else ""


def chart(title: str, columns: Sequence[Column], legend: Mapping[str, str], unit: Callable[[float], str]) -> str:
    """Stacked columns. `legend` names each CSS class, and `unit` writes a value on the axis."""
    most = max((sum(column.values.values()) for column in columns), default=0)
    if not most:
        return ""
    step = _round_step(most / 4)
    ticks = math.ceil(most / step)
    every = math.ceil(len(columns) / _AXIS_LABELS)
    shapes = "".join(_stack(index, column, ticks * step) for index, column in enumerate(columns))
    axis = "".join(f"<span>{text(unit(tick * step))}</span>" for tick in range(ticks, -1, -1))
    grid = "".join(f'<path d="M0 {100 * tick / ticks:.2f}H{len(columns)}"/>' for tick in range(ticks + 1))
    labels = "".join(
        f"<span>{text(column.label) * (index % every == every // 2)}</span>" for index, column in enumerate(columns)
    )
    keys = "".join(f'<span><i class="{kind}"></i> {text(name)}</span>' for kind, name in legend.items())
    width = (len(columns) + 1) * _WIDEST_COLUMN_PIXELS
    return section(
        title,
        f'<p class="legend">{keys}</p><div class="chart" style="max-width:{width}px">'
        f'<div class="axis quiet">{axis}</div><svg role="img" aria-label="{text(title)}" '
        f'viewBox="0 0 {len(columns)} 100" preserveAspectRatio="none">{grid}{shapes}</svg>'
        f'<div class="dates quiet">{labels}</div></div>',
    )


def _stack(index: int, column: Column, full: float) -> str:
    top, shapes = 100.0, []
    for kind, value in column.values.items():
        height = 100 * value / full
        top -= height
        if height:
            shapes.append(f'<rect class="{kind}" x="{index + 0.12}" width="0.76" y="{top:.2f}" height="{height:.2f}"/>')
    return f"<g><title>{text(column.tip)}</title>{''.join(shapes)}</g>"


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)


def _cell(value: str | Bar) -> str:
    if isinstance(value, str):
        return text(value)
    return f'<div class="bar"><i class="saved" style="width:{sum(value):.1%}"></i></div>' if any(value) else ""
