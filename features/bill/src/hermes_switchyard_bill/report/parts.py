"""Estimating what the money bought. Sizes decide the proportions, and the provider's counts the totals."""

from __future__ import annotations

import sqlite3
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from .outlines import Outline, Outliner
from .spending import Spending, Spent
from .usage import Session, Tokens

MOST_CALLS_READ = 30_000
"""Past this, sessions are sampled, so that the time does not grow with the history."""
_FEWEST_DRAWS = 20
_FEW_CALLS = 20
_FORTNIGHT = 14 * 86_400
_MOST_DENSITY = 1.5
_SMALL_HISTORY = 0.25  # of the input: an error in its size then hardly moves what is left for the tools


class Anatomy(NamedTuple):
    """One session's main loop, from its start."""

    items: Sequence[Spent]
    weight: float
    """What its amounts are multiplied by, to give its part of the window and of the sessions that it stands for."""
    tokens: Tokens
    outline: Outline
    tools: float
    """The tokens of the tool schemas in one call."""

    @property
    def head(self) -> float:
        return self.outline.system + self.outline.skills + self.tools

    @property
    def scale(self) -> float:
        """The provider's tokens for each of ours."""
        return self.tokens.prompt / (self.head * self.outline.calls + sum(self.outline.sent.values()) or 1)

    @property
    def not_read(self) -> tuple[float, float]:
        """The input that did not come from the cache: its tokens, and its charge."""
        charge = sum(item.rates.not_read(item.usage.billing.tokens) for item in self.items)
        return self.tokens.not_read, charge


def dissect(database: sqlite3.Connection, spending: Spending) -> list[Anatomy]:
    by_session: defaultdict[str, list[Spent]] = defaultdict(list)
    for item in spending.items:
        if item.amount and not item.usage.task:
            by_session[item.usage.session.id].append(item)
    sessions = sorted(by_session.values(), key=lambda items: (items[0].source, _session(items).started_at))
    outliner = Outliner(database)

    def anatomy(items: Sequence[Spent], stands_for: float) -> Anatomy:
        tokens = Tokens.total(item.usage.billing.tokens for item in items)
        whole = sum(item.rates.charge(item.usage.billing.tokens) for item in items)
        return Anatomy(items, stands_for / whole, tokens, outliner.outline(_session(items).id, int(tokens.calls)), 0)

    sample = [anatomy(items, stands_for) for items, stands_for in _sample(sessions)]
    probes = [anatomy(items, 0) for items in _shortest(sessions)] if len(sample) < len(sessions) else []
    return list(_with_tools(sample, probes))


def by_part(anatomies: Sequence[Anatomy], spending: Spending) -> dict[str, float]:
    """They add up to the whole."""
    parts: defaultdict[str, float] = defaultdict(float)
    for anatomy in anatomies:
        for part, amount in of(anatomy).items():
            parts[part] += amount
    for item in spending.items:
        if item.usage.task:
            parts["side_calls"] += item.amount
    return {part: amount for part, amount in parts.items() if amount > 0}


def of(anatomy: Anatomy) -> Mapping[str, float]:
    """Its weighted amounts, by part."""
    parts: defaultdict[str, float] = defaultdict(float)
    for part, amount in _parts(anatomy):
        parts[part] += amount * anatomy.weight
    return parts


def _session(items: Sequence[Spent]) -> Session:
    return items[0].usage.session


def _calls(items: Sequence[Spent]) -> float:
    return sum(item.usage.billing.tokens.calls for item in items)


def _sample(sessions: Sequence[Sequence[Spent]]) -> list[tuple[Sequence[Spent], float]]:
    """Each with the amount that it stands for. Draws are spaced evenly along the bill, so the dearest are always in."""
    amounts = [sum(item.amount for item in items) for items in sessions]
    calls = [_calls(items) for items in sessions]
    if sum(calls) <= MOST_CALLS_READ:
        return list(zip(sessions, amounts, strict=True))
    ends, draws = list(accumulate(amounts)), len(sessions)
    while True:
        step = ends[-1] / draws
        drawn = Counter(bisect_right(ends, (draw + 0.5) * step) for draw in range(draws))
        if draws <= _FEWEST_DRAWS or sum(calls[index] for index in drawn) <= MOST_CALLS_READ:
            return [(sessions[index], times * step) for index, times in drawn.items()]
        draws = draws * 3 // 4


def _shortest(sessions: Sequence[Sequence[Spent]]) -> Iterator[Sequence[Spent]]:
    """One for each platform in each fortnight. They are cheap, so a sample seldom has them."""
    periods = defaultdict(list)
    for items in sessions:
        periods[_session(items).platform, _session(items).started_at // _FORTNIGHT].append(items)
    for period in periods.values():
        if _calls(shortest := min(period, key=_calls)) <= _FEW_CALLS:
            yield shortest


def _with_tools(anatomies: Sequence[Anatomy], probes: Sequence[Anatomy]) -> Iterator[Anatomy]:
    """Tool schemas are the input that nothing else explains, which only a short session shows well."""
    short = defaultdict(list)
    for anatomy in sorted(filter(_is_short, [*anatomies, *probes]), key=_started_at):
        short[_session(anatomy.items).platform].append(anatomy)

    def nearest_short(anatomy: Anatomy) -> Anatomy:
        own = short[_session(anatomy.items).platform]
        return own[max(bisect_right(own, _started_at(anatomy), key=_started_at) - 1, 0)] if own else anatomy

    pairs = [(anatomy, anatomy if _is_short(anatomy) else nearest_short(anatomy)) for anatomy in anatomies]
    # What a long session's history really added shows how many of the provider's tokens make one of ours.
    densities = [
        (anatomy.tokens.prompt / anatomy.outline.calls - _head(like, 1)) / _history(anatomy)
        for anatomy, like in pairs
        if like is not anatomy and _history(anatomy) > _head(like, 1)
    ]
    density = min(max(median(densities or [1]), 1), _MOST_DENSITY)
    for anatomy, like in pairs:
        tools = _head(like, density) / density - like.outline.system - like.outline.skills
        yield anatomy._replace(tools=max(tools, 0))


def _started_at(anatomy: Anatomy) -> float:
    return _session(anatomy.items).started_at


def _is_short(anatomy: Anatomy) -> bool:
    outline, tokens = anatomy.outline, anatomy.tokens
    return 0 < outline.calls == tokens.calls and sum(outline.sent.values()) < _SMALL_HISTORY * tokens.prompt


def _history(anatomy: Anatomy) -> float:
    """In the mean call, in our tokens."""
    return sum(anatomy.outline.sent.values()) / (anatomy.outline.calls or 1)


def _head(anatomy: Anatomy, density: float) -> float:
    """The rest of the mean call, in the provider's tokens."""
    calls = max(anatomy.tokens.calls, anatomy.outline.calls, 1)
    return max(anatomy.tokens.prompt / calls - _history(anatomy) * density, 0)


def _parts(anatomy: Anatomy) -> Iterator[tuple[str, float]]:
    outline, tokens = anatomy.outline, anatomy.tokens
    whole = sum(item.rates.charge(item.usage.billing.tokens) for item in anatomy.items)
    output = sum(item.rates.output * item.usage.billing.tokens.output for item in anatomy.items)
    if not outline.calls:
        yield "unrecorded", whole
        return
    head = {"system_prompt": outline.system, "skill_index": outline.skills, "tool_schemas": anatomy.tools}
    resent = {part: size * outline.calls for part, size in head.items()}
    resent |= {part: size - outline.new[part] for part, size in outline.sent.items()}
    # New text is never in the cache. Everything else shares the reads and the misses.
    not_read, charge = anatomy.not_read
    first_time = charge * min(sum(outline.new.values()) * anatomy.scale / not_read, 1) if not_read else 0
    yield from _shared(first_time, outline.new)
    yield from _shared(whole - output - first_time, resent)
    if tokens.thinking and tokens.output:
        thinking = output * min(tokens.thinking / tokens.output, 1)
        yield "thinking", thinking
        yield from _shared(output - thinking, {**outline.written, "thinking": 0})
    else:
        yield from _shared(output, outline.written)


def _shared(amount: float, sizes: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    if total := sum(sizes.values()):
        yield from ((part, amount * size / total) for part, size in sizes.items())
    else:
        yield "unrecorded", amount
