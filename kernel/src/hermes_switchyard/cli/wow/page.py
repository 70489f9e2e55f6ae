"""The report as a page."""

from __future__ import annotations

from ...console import page
from .tables import Report, amount, cards, change, headline, tables, title


def render(report: Report) -> str:
    sections = [_chart(report), *map(page.table, tables(report))]
    return page.render(title(report), headline(report), cards(report), sections)


def _chart(report: Report) -> str:
    days, savings = report["days"], report["savings"]
    if len(days) < 2:
        return ""
    columns = []
    for day in days:
        saved, lost = max(day["saved"], 0), max(-day["saved"], 0)
        tip = f"{day['date']}: {amount(day['billed'], savings)} billed, {change(day['share'])}"
        columns.append(
            page.Column(day["date"][5:], tip, {"billed": day["billed"] - lost, "saved": saved, "lost": lost})
        )
    legend = {"billed": "billed", "saved": "saved"}
    if any(day["saved"] < 0 for day in days):
        legend["lost"] = "added"
    return page.chart("The bill by day (UTC)", columns, legend, lambda value: amount(value, savings))
