"""The report as a page."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from datetime import date
from importlib import resources

from hermes_switchyard.console import page
from hermes_switchyard.console.output import dollars
from hermes_switchyard.console.page import text

from . import tables
from .figures import Report
from .outlines import RESULTS
from .tables import Ranking, percent

_COLOURS = 6
_OTHER = "other"
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_MOST_COLUMNS = 120
_FAMILIES = {
    "fixed": "Sent with every call",
    "tools": "Tool results and arguments",
    "talk": "Messages and thinking",
    _OTHER: "Other",
}
_FAMILY_OF = {
    **dict.fromkeys(("system_prompt", "skill_index", "tool_schemas"), "fixed"),
    **dict.fromkeys(("user_messages", "replies", "thinking"), "talk"),
    "arguments": "tools",
}


def render(report: Report) -> str:
    title, headline = tables.title(report), tables.headline(report)
    if not report["by_source"]:
        return page.render(title, headline, [], [])
    colours = {own["source"]: f"c{index}" for index, own in enumerate(report["by_source"][:_COLOURS]) if own["amount"]}
    by_source = _ranking(tables.sources(report), lambda key: colours.get(key, _OTHER))
    by_model = _ranking(tables.models(report), lambda key: "plain")
    cache_misses = _ranking(tables.cache_misses(report), lambda key: "lost")
    by_part = _ranking(tables.parts(report), _family, _families(report))
    sections = [
        _over_time(report, colours),
        _side_by_side(by_source + by_model + cache_misses, by_part + _week(report)),
        _actions(report),
        f'<div class="conversations">{page.table(tables.conversations(report))}</div>',
        "<footer>" + "".join(f'<p class="quiet">{text(note)}</p>' for note in tables.notes(report)) + "</footer>",
    ]
    style = resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    return page.render(title, headline, tables.cards(report), sections, style)


def _side_by_side(*columns: str) -> str:
    return '<div class="pair">' + "".join(f"<div>{column}</div>" for column in columns if column) + "</div>"


def _amount(report: Report, value: float) -> str:
    return dollars(value).removesuffix(".00") if report["unit"] == "dollars" else tables.tokens(value)


def _over_time(report: Report, colours: Mapping[str, str]) -> str:
    if report["by_hour"]:
        heading, periods = "By hour", [(own["hour"][-5:], [own]) for own in report["by_hour"]]
    else:
        days = report["by_day"]
        heading, length = ("By week", 7) if len(days) > _MOST_COLUMNS else ("By day", 1)
        periods = [(_short_date(days[at]["date"]), days[at : at + length]) for at in range(0, len(days), length)]
    legend = {colours[own["source"]]: own["label"] for own in report["by_source"] if own["source"] in colours}
    if any(own["amount"] for own in report["by_source"][_COLOURS:]):
        legend[_OTHER] = "Others"
    columns = []
    for label, period in periods:
        values = dict.fromkeys(legend, 0.0)
        for source, amount in (entry for own in period for entry in own["sources"].items() if entry[1]):
            values[colours.get(source, _OTHER)] += amount
        lines = [f"{legend[kind]}: {_amount(report, amount)}" for kind, amount in values.items() if amount]
        tip = "\n".join([f"{label}: {_amount(report, sum(values.values()))}", *lines])
        columns.append(page.Column(label, tip, values))
    heading += "" if report["unit"] == "dollars" else ", in tokens weighted like prices"
    return page.chart(heading, columns, legend, lambda value: _amount(report, value))


def _short_date(day: str) -> str:
    parsed = date.fromisoformat(day)
    return f"{parsed.day} {parsed:%b}"


def _ranking(ranking: Ranking, colour: Callable[[str], str], above: str = "") -> str:
    most = max((line.share for line in ranking.lines), default=0) or 1
    rows = "".join(
        f"<li><span><bdi>{text(line.label)}</bdi> <small>{text(line.remark)}</small></span><b>{text(line.value)}</b>"
        f"<small>{text(percent(line.share))}</small>"
        f'<i class="{colour(line.key)}" style="width:{line.share / most:.1%}"></i></li>'
        for line in ranking.lines
    )
    return page.section(ranking.title, rows and f'{above}<ul class="ranking">{rows}</ul>', ranking.note)


def _family(part: str) -> str:
    return "tools" if part.startswith(RESULTS) else _FAMILY_OF.get(part, _OTHER)


def _families(report: Report) -> str:
    """A ring of the parts' families."""
    shares: defaultdict[str, float] = defaultdict(float)
    for own in report["by_part"]:
        shares[_family(own["part"])] += own["share"]
    arcs, keys, start = [], [], 0.0
    for family in filter(shares.get, _FAMILIES):
        length = 100 * shares[family]
        arcs.append(
            f'<circle class="{family}" r="40" pathLength="100" stroke-dasharray="{length:.2f} 100" '
            f'stroke-dashoffset="{-start:.2f}"/>'
        )
        keys.append(f'<span><i class="{family}"></i> <b>{text(percent(shares[family]))}</b> {_FAMILIES[family]}</span>')
        start += length
    ring = f'<svg aria-hidden="true" viewBox="-50 -50 100 100">{"".join(arcs)}</svg>'
    return f'<div class="ring">{ring}<p class="legend">{"".join(keys)}</p></div>'


def _actions(report: Report) -> str:
    rows = "".join(
        f"<li><h3>{text(action['title'])}</h3><b>{text(tables.saving(action))}</b>"
        f'<p class="quiet">{text(action["why"])}</p><code>{text(action["command"])}</code></li>'
        for action in report["actions"]
    )
    return page.section(tables.ACTIONS, rows and f'<ol class="actions">{rows}</ol>', tables.ACTIONS_NOTE)


def _week(report: Report) -> str:
    week = report["by_weekday_and_hour"]
    most = max(map(max, week))
    if len(report["by_day"]) < len(_WEEKDAYS) or not most:
        return ""
    cells = []
    for weekday, hours in zip(_WEEKDAYS, week, strict=True):
        cells.append(f"<small>{weekday}</small>")
        for hour, amount in enumerate(hours):
            tip = f"{weekday} {hour:02}:00: {_amount(report, amount)}"
            cells.append(f'<i title="{tip}" style="opacity:{0.07 + 0.93 * amount / most:.2f}"></i>')
    cells += ["<small></small>", *(f'<small class="hour">{hour:02}:00</small>' for hour in range(0, 24, 6))]
    grid = f'<div class="week" role="img" aria-label="The bill by weekday and hour">{"".join(cells)}</div>'
    return page.section("By weekday and hour", grid, "In local time. A stronger colour cost more.")
