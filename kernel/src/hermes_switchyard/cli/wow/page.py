"""The report as one HTML page: no script, and nothing fetched."""

from __future__ import annotations

import html
from collections.abc import Sequence
from importlib import resources

from ...console.output import Bar, Table, plain
from .tables import Report, amount, cards, change, headline, tables, title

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
_LEGEND = '<p class="legend"><i class="billed"></i> billed <i class="saved"></i> saved{}</p>'
_DATE_LABELS = 8


def render(report: Report) -> str:
    return _PAGE.format(
        title=_text(title(report)),
        style=resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8"),
        headline=_text(headline(report)),
        cards="".join(
            f"<section><h2>{_text(label)}</h2><b>{_text(value)}</b><p class='quiet'>{_text(remark)}</p></section>"
            for label, value, remark in cards(report)
        ),
        sections=_chart(report["days"], report["savings"]) + "\n".join(_table(t) for t in tables(report) if t.rows),
    )


def _text(value: object) -> str:
    return html.escape(plain(value))


def _chart(days: Sequence[Report], savings: Report) -> str:
    most = max((day["billed"] + max(day["saved"], 0) for day in days), default=0)
    if not most or len(days) < 2:
        return ""
    step = -(-len(days) // _DATE_LABELS)
    shapes, labels = [], []
    for index, day in enumerate(days):
        kept = 100 * min(day["billed"], day["billed"] + day["saved"]) / most
        rest, kind = 100 * abs(day["saved"]) / most, "lost" if day["saved"] < 0 else "saved"
        column = f'x="{index + 0.15}" width="0.7"'
        shapes.append(
            f"<g><title>{day['date']}: {amount(day['billed'], savings)} billed, {change(day['share'])}</title>"
            f'<rect class="billed" {column} y="{100 - kept:.2f}" height="{kept:.2f}"/>'
            f'<rect class="{kind}" {column} y="{100 - kept - rest:.2f}" height="{rest:.2f}"/></g>'
        )
        labels.append(f"<span>{day['date'][5:] if index % step == 0 else ''}</span>")
    legend = _LEGEND.format(' <i class="lost"></i> added' * any(day["saved"] < 0 for day in days))
    return (
        f'<section><h2>The bill by day (UTC)</h2>{legend}<div class="chart" style="max-width:{len(days) * 140}px">'
        f'<p class="quiet">{amount(most, savings)}</p><svg role="img" aria-label="The bill by day" '
        f'viewBox="0 0 {len(days)} 100" preserveAspectRatio="none">{"".join(shapes)}</svg>'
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
    return f'<div class="bar"><i class="saved" style="width:{sum(value):.1%}"></i></div>' if any(value) else ""
