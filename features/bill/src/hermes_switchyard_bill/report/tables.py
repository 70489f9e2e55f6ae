"""The report in words and tables, the same for the terminal, a chat and the page."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hermes_switchyard.console.output import Bar, Card, Table, count, dollars, number

from .figures import Report
from .outlines import RESULTS

PARTS = {
    "system_prompt": "System prompt",
    "skill_index": "Skill index",
    "tool_schemas": "Tool schemas",
    "user_messages": "Your messages",
    "arguments": "Tool arguments",
    "replies": "Replies",
    "thinking": "Thinking",
    "side_calls": "Reviews and side tasks",
    "unrecorded": "Messages not kept",
}
_CAUSES = {
    "first_request": "A new conversation",
    "expired": "Expired in a pause",
    "route_changed": "Another model",
    "effort_changed": "Another reasoning level",
    "tools_changed": "The tools changed",
    "system_prompt_changed": "The system prompt changed",
    "history_changed": "Compaction or a rewrite",
    "edited": "Switchyard's edits",
    "provider": "Lost by the provider",
    "not_cached": "Never cached",
    "unexplained": "Cause unknown",
}
_BASES = {
    "provider": "as the provider reported",
    "model_prices": "at your own prices",
    "hermes": "at list prices",
    "price_list": "at list prices",
}
_DAYS_SHOWN = 14
_ROWS_SHOWN = 12
_ROWS_IN_CHAT = 5
ACTIONS = "What would save most"
ACTIONS_NOTE = "Estimates for the same period. They overlap, so do not add them up."


class Line(NamedTuple):
    label: str
    value: str
    share: float
    remark: str = ""
    key: str = ""


class Ranking(NamedTuple):
    title: str
    lines: Sequence[Line]
    note: str = ""


def blocks(report: Report, *, brief: bool = False) -> Iterator[str | Table]:
    yield f"{title(report)}\n{headline(report)}"
    if not report["by_source"]:
        return
    yield Table("", ("", ">", ""), cards(report)[1:])
    if not brief:
        yield _table(_days(report))
    most = _ROWS_IN_CHAT if brief else _ROWS_SHOWN
    for ranking in (sources, models, parts, cache_misses):
        yield _table(ranking(report, most), brief=brief)
    yield conversations(report)
    if report["actions"]:
        advice = (
            f"{place}. {action['title']}: {saving(action)}\n   {action['why']}\n   {action['command']}"
            for place, action in enumerate(report["actions"], 1)
        )
        yield "\n".join([ACTIONS, *advice, ACTIONS_NOTE])
    yield "\n".join(notes(report))
    if brief:
        yield "For days, conversations and a page: hermes switchyard bill"


def title(report: Report) -> str:
    days = report["window"]["days"]
    return f"Your Hermes bill, the last {'day' if days == 1 else f'{number(days)} days'}"


def headline(report: Report) -> str:
    if not report["by_source"]:
        return "Hermes recorded no model call in this time."
    over = f"{count(report['calls'], 'model call')} in {count(report['conversations'], 'conversation')}"
    if report["unit"] != "dollars":
        return f"{over} used {tokens(report['prompt_tokens'] + report['output_tokens'])} tokens."
    hedge = "at least " if report["cost"] is None else "about " if report["estimated"]["cost"] else ""
    return f"{over} cost {hedge}{dollars(report['known_cost'])}."


def cards(report: Report) -> list[Card]:
    found = []
    volume = f"{tokens(report['prompt_tokens'])} in, {tokens(report['output_tokens'])} out"
    if report["unit"] == "dollars":
        bases = dict.fromkeys(words for basis, words in _BASES.items() if basis in report["cost_basis"])
        found.append(("Spent", dollars(report["known_cost"]), ", or ".join(bases)))
    else:
        found.append(("Model calls", f"{report['calls']:,}", f"in {count(report['conversations'], 'conversation')}"))
    found.append(("Tokens", tokens(report["prompt_tokens"] + report["output_tokens"]), volume))
    if report["prompt_tokens"]:
        lost = sum(miss["share"] for miss in report["cache_misses"])
        read = percent(report["cache_read_tokens"] / report["prompt_tokens"])
        found.append(("Cache misses", f"~{percent(lost)}", f"of the bill; {read} of input came from the cache"))
    if (share := report["saved_share"]) is not None:
        cost, calls = report["saved"]["cost"], count(report["saved"]["calls"], "call")
        remark = ("" if cost is None else f"{dollars(abs(cost))}, ") + f"on the {calls} that it saw"
        found.append((f"Switchyard {'added' if share < 0 else 'saved'}", f"{abs(share):.1%}", remark))
    return found


def sources(report: Report, most: int = _ROWS_SHOWN) -> Ranking:
    lines = [_line(report, own["label"], own, own["source"]) for own in report["by_source"]]
    return Ranking("By source", _cut(report, lines, most))


def models(report: Report, most: int = _ROWS_SHOWN) -> Ranking:
    return Ranking("By model", _cut(report, [_line(report, own["model"], own) for own in report["by_model"]], most))


def parts(report: Report, most: int = _ROWS_SHOWN) -> Ranking:
    lines = [
        Line(PARTS.get(part) or f"{part.removeprefix(RESULTS)} results", _about(own), own["share"], key=part)
        for own in report["by_part"]
        for part in [own["part"]]
    ]
    read, sessions = report["estimated"]["sessions_read"], report["estimated"]["sessions"]
    sample = f", in a sample of {read:,} of {sessions:,} sessions" if read < sessions else ""
    note = f"From the sizes of stored messages{sample}. Text is paid for again in every later call."
    return Ranking("By part (estimated)", _cut(report, lines, most, _roughly), note)


def cache_misses(report: Report, most: int = _ROWS_SHOWN) -> Ranking:
    lines = [
        Line(_CAUSES.get(own["cause"], own["cause"]), _about(own), own["share"], remark)
        for own in report["cache_misses"]
        for remark in [f"{'~' * own['estimated']}{tokens(own['tokens'])} tokens"]
    ]
    note = "What they cost above a cache read. They are included in the parts."
    if any(own["estimated"] for own in report["cache_misses"]):
        note += " Those that Switchyard did not see are estimated from the times of messages."
    return Ranking("Cache misses", _cut(report, lines, most, _roughly), note)


def conversations(report: Report) -> Table:
    rows = [
        (own["title"] or own["id"], own["source"], own["last_day"], f"{own['calls']:,}", _spent(report, own))
        for own in report["dearest_conversations"]
    ]
    columns = ("Conversation", "Source", ">Last used", ">Calls", ">Cost" if report["unit"] == "dollars" else ">Used")
    return Table("Dearest conversations", columns, rows, "With their subagents, reviews and side tasks.")


def saving(action: Report) -> str:
    if action["share"] is None:
        return "saving unknown"
    return f"{_about(action)} ({percent(action['share'])})" if action["cost"] else f"~{percent(action['share'])}"


def notes(report: Report) -> Iterator[str]:
    basis = report["cost_basis"]
    if "subscription" in basis:
        yield f"{count(basis['subscription']['calls'], 'call')} went to a subscription, and so had no price."
    if unpriced := [own["model"] for own in report["by_model"] if "unknown" in own["cost_basis"]]:
        yield f"No price is known for {', '.join(unpriced[:3])}{' and others' * (len(unpriced) > 3)}: set model_prices."
    if report["unit"] != "dollars":
        yield "Shares count cached input for less and output for more, as prices do."
        if report["known_cost"]:
            yield f"The calls that have a price cost about {dollars(report['known_cost'])}."
    if report["estimated"]["tokens"] or report["estimated"]["by_day"]:
        yield "A conversation that spans days is split between them by its messages, which is an estimate."
    if requests := report["jev"]["requests"]:
        yield f"Not included: {count(requests, 'request')} to Jev (cost: {dollars(report['jev']['cost'])})."
    if report["receipts_error"]:
        yield f"Switchyard's receipts were left out: {report['receipts_error']}"


def tokens(value: float) -> str:
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if value >= size * 0.9995:
            return f"{value / size:.3g}{letter}" if value < size * 999.5 else f"{value / size:,.0f}{letter}"
    return number(value)


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0095 or not share else "<1%"


def _line(report: Report, label: str, own: Report, key: str = "") -> Line:
    return Line(label, _spent(report, own), own["share"], count(own["calls"], "call"), key)


def _spent(report: Report, own: Report) -> str:
    if report["unit"] == "dollars" and (own["known_cost"] or own["cost"] is not None):
        return dollars(own["known_cost"]) + "+" * (own["cost"] is None)
    return f"{tokens(own['prompt_tokens'] + own['output_tokens'])} tokens"


def _about(own: Report) -> str:
    return "" if own["cost"] is None else _roughly(own["cost"])


def _roughly(cost: float) -> str:
    return f"~${cost:,.0f}" if cost >= 10 else f"~{dollars(cost)}"


def _cut(report: Report, lines: Sequence[Line], most: int, write: Callable[[float], str] = dollars) -> Sequence[Line]:
    if len(lines) <= most:
        return lines
    rest = lines[most - 1 :]
    share = sum(line.share for line in rest)
    value = write(share * report["amount"]) if report["unit"] == "dollars" else ""
    return [*lines[: most - 1], Line(f"{len(rest):,} others", value, share)]


def _days(report: Report) -> Ranking:
    days = report["by_day"] if len(report["by_day"]) > 1 else []
    heading = f"By day, the last {_DAYS_SHOWN}" if len(days) > _DAYS_SHOWN else "By day"
    return Ranking(heading, [_line(report, day["date"], day) for day in days[-_DAYS_SHOWN:]])


def _table(ranking: Ranking, *, brief: bool = False) -> Table:
    if brief:
        return Table(
            ranking.title, ("", ">", ">"), [(own.label, own.value, percent(own.share)) for own in ranking.lines]
        )
    most = max((line.share for line in ranking.lines), default=0) or 1
    rows: list[tuple[str | Bar, ...]] = [
        (line.label, line.remark, line.value, percent(line.share), Bar(line.share / most)) for line in ranking.lines
    ]
    return Table(ranking.title, ("", ">", ">", ">", ""), rows, ranking.note)
