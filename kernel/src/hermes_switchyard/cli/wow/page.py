"""The report as one HTML page: no script, and nothing fetched."""

from __future__ import annotations

import html
from collections.abc import Sequence
from importlib import resources

from ...console.output import Bar, Table, plain
from .. import stats
from .tables import Report, cards, tables, title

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
<p class="quiet">{headline}</p>
<div class="cards">{cards}</div>
{sections}
</main>
</html>
"""
_LEGEND = '<p class="legend"><i class="device"></i> on the device <i class="jev"></i> by Jev</p>'
_DATE_LABELS = 8


def render(report: Report) -> str:
    return _PAGE.format(
        title=_text(title(report)),
        style=resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8"),
        headline=_text(stats.headline(report)),
        cards="".join(
            f"<section><h2>{_text(label)}</h2><b>{_text(value)}</b><p class='quiet'>{_text(remark)}</p></section>"
            for label, value, remark in cards(report)
        ),
        sections="\n".join([_chart(report["days"]), *(_table(table) for table in tables(report) if table.rows)]),
    )


def _text(value: object) -> str:
    return html.escape(plain(value))


def _chart(days: Sequence[Report]) -> str:
    most = max((day["device"] + day["jev"] for day in days), default=0)
    if not most:
        return ""
    step = -(-len(days) // _DATE_LABELS)
    shapes, labels = [], []
    for index, day in enumerate(days):
        device, jev = (100 * day[tier] / most for tier in ("device", "jev"))
        shapes.append(
            f"<g><title>{day['date']}: {day['device']:,} on the device, {day['jev']:,} by Jev</title>"
            f'<rect class="device" x="{index + 0.15}" width="0.7" y="{100 - device:.2f}" height="{device:.2f}"/>'
            f'<rect class="jev" x="{index + 0.15}" width="0.7" y="{100 - device - jev:.2f}" height="{jev:.2f}"/></g>'
        )
        labels.append(f"<span>{day['date'][5:] if index % step == 0 else ''}</span>")
    return (
        f'<section><h2>Decisions by day (UTC)</h2>{_LEGEND}<div class="chart" style="max-width:{len(days) * 140}px">'
        f'<p class="quiet">{most:,}</p><svg role="img" aria-label="Decisions by day" viewBox="0 0 {len(days)} 100" '
        f'preserveAspectRatio="none">{"".join(shapes)}</svg>'
        f'<div class="dates quiet">{"".join(labels)}</div></div></section>'
    )


def _table(table: Table) -> str:
    def row(tag: str, cells: Sequence[str | Bar]) -> str:
        aligned = (' class="number"' * column.startswith(">") for column in table.columns)
        return "<tr>" + "".join(f"<{tag}{a}>{_cell(c)}</{tag}>" for a, c in zip(aligned, cells, strict=True)) + "</tr>"

    names = [column.lstrip(">") for column in table.columns]
    rows = (row("th", names) if any(names) else "") + "".join(row("td", cells) for cells in table.rows)
    note = f'<p class="quiet">{_text(table.note)}</p>' if table.note else ""
    return f"<section><h2>{_text(table.title)}</h2><table>{rows}</table>{note}</section>"


def _cell(value: str | Bar) -> str:
    if isinstance(value, str):
        return _text(value)
    shares = (f'<i class="{tier}" style="width:{share:.1%}"></i>' for tier, share in value._asdict().items() if share)
    return f'<div class="bar">{"".join(shares)}</div>'
