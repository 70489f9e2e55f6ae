"""The report as data: what `--json` prints, and what the terminal and the page draw."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any, TypeVar

from hermes_switchyard import Kit, ReceiptsError, Savings, Summary

from ..state import has_state, open_state
from . import actions, misses, parts, sources, usage
from .sources import Lineage, Source
from .spending import Spending, Spent, spending
from .usage import Tokens

Report = Mapping[str, Any]
K = TypeVar("K", bound=Hashable)

_DAY = 86_400
_DEAREST = 10
_NAME_CHARS = 60
_MOST_DAYS_BY_HOUR = 2


def collect(kit: Kit[Any], days: float, *, in_chat: bool = False) -> Report:
    """Others may be reading a chat, so there it names no conversation and no cron job."""
    now = time.time()
    since = max(now - days * _DAY, 0)
    receipts = _Receipts(kit, since)
    jobs = sources.cron_jobs(kit.home)
    job_names = {} if in_chat else {key: _name(job.get("name") or key) for key, job in jobs.items()}
    spent, anatomies, advice = Spending([], False, 0), [], []
    if has_state(kit.home):
        with open_state(kit.home, inside_hermes=in_chat) as database:
            sessions = usage.read_sessions(database)
            used = list(usage.read_usage(database, sessions, since, now))
            used += list(usage.reviews(receipts.reviews, sessions, used))
            spent = spending(kit, used, Lineage(sessions), since, receipts.summary)
            anatomies = parts.dissect(database, spent)
            advice = actions.best(actions.Evidence(kit, database, spent, anatomies, receipts.summary, jobs, job_names))
    figures = _Figures(spent, job_names)
    missed = misses.by_cause(anatomies, spent, receipts.misses, receipts.misses_from)
    conversations = _grouped(spent.items, lambda item: item.conversation.id)
    return {
        "window": {"days": days, "since": datetime.fromtimestamp(since).astimezone().isoformat(timespec="seconds")},
        "unit": "dollars" if spent.in_dollars else "input_tokens",
        **figures.totals(spent.items),
        "conversations": len(conversations),
        "cost_basis": {basis: figures.totals(own) for basis, own in _grouped(spent.items, lambda i: i.basis).items()},
        **_savings(receipts.summary, spent),
        "estimated": _estimated(spent, anatomies),
        **figures.over_time(now),
        "by_model": figures.by_model(),
        "by_source": figures.by_source(),
        "by_part": _dearest(
            {"part": part, **figures.estimate(amount)} for part, amount in parts.by_part(anatomies, spent).items()
        ),
        "cache_misses": _dearest(
            {"cause": cause, "tokens": round(own.tokens), **figures.estimate(own.amount), "estimated": own.estimated}
            for cause, own in missed.items()
        ),
        "dearest_conversations": [] if in_chat else figures.dearest(conversations.values()),
        "actions": [action._asdict() | figures.estimate(action.amount) for action in advice],
        "receipts_error": receipts.error,
    }


class _Receipts:
    """The bill stands without them."""

    def __init__(self, kit: Kit[Any], since: float) -> None:
        self.summary = self.misses = Summary()
        self.reviews, self.misses_from, self.error = [], math.inf, None
        try:
            self.summary, self.reviews = kit.summary(since), kit.review_usage(since)
            if self.summary.where(outcome="missed").count and not actions.is_off(kit, "cache"):
                self.misses = self.summary
                self.misses_from = kit.first_receipt_at("missed") or math.inf
        except ReceiptsError as error:
            self.error = str(error)


class _Figures:
    def __init__(self, spent: Spending, job_names: Mapping[str, str]) -> None:
        self._spent = spent
        self._label = cache(lambda source: _name(sources.label(source, job_names)))

    def totals(self, items: Sequence[Spent], shares: Sequence[float] | None = None) -> dict[str, Any]:
        """`shares` says how much of each item counts."""
        counted = list(zip(items, shares or [1.0] * len(items), strict=True))
        tokens = Tokens.total(item.tokens.times(share) for item, share in counted)
        known = sum(item.cost * share for item, share in counted if item.cost is not None)
        amount = sum(item.amount * share for item, share in counted)
        return {
            "calls": round(tokens.calls),
            "prompt_tokens": round(tokens.prompt),
            "cache_read_tokens": round(tokens.read),
            "cache_write_tokens": round(tokens.written),
            "output_tokens": round(tokens.output),
            "thinking_tokens": round(tokens.thinking),
            "cost": None if any(item.cost is None for item in items) else known,
            "known_cost": known,
            "amount": amount,
            "share": self._share(amount),
        }

    def estimate(self, amount: float | None) -> dict[str, Any]:
        return {
            "cost": amount if self._spent.in_dollars else None,
            "amount": amount,
            "share": None if amount is None else self._share(amount),
            "estimated": True,
        }

    def by_model(self) -> list[Report]:
        groups = _grouped(self._spent.items, lambda item: item.usage.billing.model)
        return _dearest(
            {"model": _name(model), **self.totals(items), "cost_basis": sorted({item.basis for item in items})}
            for model, items in groups.items()
        )

    def by_source(self) -> list[Report]:
        groups = _grouped(self._spent.items, lambda item: item.source)
        return _dearest(
            {"source": _key(source), "kind": source.kind, "label": self._label(source), **self.totals(items)}
            for source, items in groups.items()
        )

    def dearest(self, conversations: Iterable[Sequence[Spent]]) -> list[Report]:
        found: list[Report] = []
        for items in sorted(conversations, key=lambda items: -sum(item.amount for item in items))[:_DEAREST]:
            first = items[0].conversation
            own = next((item for item in items if item.usage.session is first and not item.usage.task), items[0])
            about = {"id": first.id, "title": _name(first.title), "source": self._label(own.source)}
            last_day = date.fromtimestamp(max(item.times[-1][0] for item in items))
            found.append(about | {"last_day": last_day.isoformat()} | self.totals(items))
        return found

    def over_time(self, now: float) -> dict[str, Any]:
        """In local time, from the first use to now, quiet days too."""
        hour_of = cache(lambda at: datetime.fromtimestamp(at).replace(minute=0, second=0, microsecond=0))
        days: defaultdict[date, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
        hours: defaultdict[datetime, defaultdict[Source, float]] = defaultdict(lambda: defaultdict(float))
        for index, item in enumerate(self._spent.items):
            for at, share in item.times:
                hour = hour_of(at)
                days[hour.date()][index] += share
                hours[hour][item.source] += item.amount * share
        week = [[0.0] * 24 for _ in range(7)]
        for hour, amounts in hours.items():
            week[hour.weekday()][hour.hour] += sum(amounts.values())
        first, last = min(hours, default=None), hour_of(now)
        if first is None:
            return {"by_day": [], "by_hour": [], "by_weekday_and_hour": week}
        dates = [first.date() + timedelta(offset) for offset in range((last.date() - first.date()).days + 1)]
        by_hour = []
        if len(dates) <= _MOST_DAYS_BY_HOUR:
            for offset in range((last - first) // timedelta(hours=1) + 1):
                hour = first + timedelta(hours=offset)
                own = {_key(source): amount for source, amount in hours[hour].items()}
                by_hour.append({"hour": f"{hour:%Y-%m-%dT%H:%M}", "amount": sum(own.values()), "sources": own})
        return {"by_day": [self._day(day, days[day]) for day in dates], "by_hour": by_hour, "by_weekday_and_hour": week}

    def _day(self, day: date, shares: Mapping[int, float]) -> Report:
        items = [self._spent.items[index] for index in shares]
        amounts: defaultdict[str, float] = defaultdict(float)
        for item, share in zip(items, shares.values(), strict=True):
            amounts[_key(item.source)] += item.amount * share
        return {"date": day.isoformat(), **self.totals(items, list(shares.values())), "sources": dict(amounts)}

    def _share(self, amount: float) -> float:
        return amount / self._spent.total if self._spent.total else 0.0


def _savings(receipts: Summary, spent: Spending) -> dict[str, Any]:
    """For the calls that Switchyard saw, which may be fewer than the window's."""
    input_prices = {item.usage.billing.model: item.rates.fresh * 1e6 for item in spent.items if spent.in_dollars}
    savings, hosted = Savings.of(receipts, input_prices.get), receipts.requests.total
    return {
        "saved_share": savings.share(),
        "saved": {"calls": savings.calls, "cost": savings.total if savings.in_dollars else None},
        "jev": {"requests": hosted.count, "cost": None if hosted.unknown_cost else hosted.cost},
    }


def _estimated(spent: Spending, anatomies: Sequence[parts.Anatomy]) -> dict[str, Any]:
    return {
        "tokens": any(item.tokens != item.usage.billing.tokens for item in spent.items),
        "cost": any(item.cost is not None and item.basis != "provider" for item in spent.items),
        "by_day": any(len(item.times) > 1 and _spans_days(item) for item in spent.items),
        "by_part": True,
        "sessions_read": len(anatomies),
        "sessions": len({item.usage.session.id for item in spent.items if item.amount and not item.usage.task}),
    }


def _spans_days(item: Spent) -> bool:
    return date.fromtimestamp(item.times[0][0]) != date.fromtimestamp(item.times[-1][0])


def _grouped(items: Iterable[Spent], key: Callable[[Spent], K]) -> dict[K, list[Spent]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _dearest(rows: Iterable[Report]) -> list[Report]:
    return sorted(rows, key=lambda row: (-row["amount"], -row.get("prompt_tokens", 0)))


def _key(source: Source) -> str:
    return source.id if source.kind == "platform" else ":".join(filter(None, source))


def _name(text: object) -> str:
    """On one line, and not too long for a table."""
    line = " ".join(str(text).split())
    return line if len(line) <= _NAME_CHARS else f"{line[: _NAME_CHARS - 1]}…"
