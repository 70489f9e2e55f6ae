"""Pricing one answered request: as Hermes made it, and again after each feature's edits."""

from __future__ import annotations

import logging
import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from attrs import define

from ...contract import savings
from ...contract.events import Conversation
from ...contract.tool_kinds import tool_kind
from ...prompt import CHARS_PER_TOKEN, Charge, Prompt, ProviderCache, ReplaceResult, Rules
from ..exchange import Exchange
from .footprints import Footprints, Note, Seen
from .rates import as_billed, rate_at, with_lives

_DEFERRED_SUMMARY_CHARS = 60
"""How much of a deferred tool's description Hermes lists."""

_log = logging.getLogger(__name__)


class Entry(NamedTuple):
    """What the ledger needs of an answered request. None of it changes afterwards."""

    conversation: Conversation
    exchange: Exchange
    sent: Prompt
    usage: Mapping[str, int]
    rules: Rules
    at: float
    previous_at: float
    """When any process last had an answer in this conversation, or 0."""
    notes: Sequence[Note]
    editing: Sequence[str]
    """The features that edit requests, in their order."""
    own_tools: Mapping[str, str]
    """Each of our tools' feature."""


@define
class _Priced:
    at: float = 0.0


class Ledger:
    def __init__(self, folder: Path) -> None:
        self._footprints = Footprints(folder)
        self._caches: defaultdict[tuple[str, str], ProviderCache] = defaultdict(ProviderCache)
        """For each route, what its cache would hold if the features after this one were off."""
        self._lock = threading.Lock()

    def amounts(self, entry: Entry) -> Mapping[str, float]:
        """The usage receipt's amounts. They are worked out when first read, which is by the thread that stores them."""
        return _Amounts(self, entry) if entry.sent.blocks else entry.usage

    def price(self, entry: Entry) -> dict[str, float]:
        reported = Charge.reported(entry.usage)
        if not reported.tokens:
            return {}
        with self._lock:
            prompts = _forms(entry)
            expected = self._send(entry, prompts)
            first_of_turn = entry.exchange.request.number == 1
            seen = entry.conversation.state(Seen)
            footprints = self._footprints.of(prompts[0], seen, entry.notes, look_up=first_of_turn)
        rules, scale = entry.rules, reported.tokens / expected[-1].tokens
        charges = [as_billed(charge, expected[-1], reported) for charge in expected]
        charged = with_lives(reported, expected[-1])
        billed = charged.cost(rules) + entry.usage.get("output_tokens", 0) * rules.output

        saved: defaultdict[str, float] = defaultdict(float)
        unsent: defaultdict[str, float] = defaultdict(float)
        for feature, (before, after) in zip(entry.editing, pairwise(charges), strict=True):
            saved[feature] += (before.cost(rules) - after.cost(rules)) * scale
            unsent[feature] += (before.tokens - after.tokens) * scale
        ends = list(accumulate(block.chars / CHARS_PER_TOKEN for block in prompts[0].blocks))
        for position, added in [(0, _own_tools(entry)), *footprints.items()]:
            for feature, chars in added.items():
                tokens = chars / CHARS_PER_TOKEN * scale
                saved[feature] -= tokens * rate_at(ends[position] - 1, charges[0], rules)
                unsent[feature] -= tokens

        lives = {"hour_write_tokens": round(charged.written_long)} if charged.written_long else {}
        if causer := _cause_of_extra_call(entry):
            return savings.amounts(billed, {causer: -billed}, {causer: -reported.tokens}) | lives
        return savings.amounts(billed, saved, unsent) | lives

    def _send(self, entry: Entry, prompts: Sequence[Prompt]) -> list[Charge]:
        priced = entry.conversation.state(_Priced)
        elsewhere, priced.at = entry.previous_at > priced.at, entry.at
        charges = []
        for feature, prompt in zip(("", *entry.editing), prompts, strict=True):
            cache = self._caches[prompt.route.key, feature]
            elsewhere = elsewhere and feature not in entry.exchange.editors
            if elsewhere:  # another process made the previous request
                earlier = sum(block.step < prompt.steps for block in prompt.blocks)
                cache.assume(prompt, earlier, min([entry.rules.life, *prompt.markers.values()]), entry.previous_at)
            charges.append(cache.send(prompt, entry.rules, entry.at))
        return charges


class _Amounts(Mapping[str, float]):
    def __init__(self, ledger: Ledger, entry: Entry) -> None:
        self._ledger = ledger
        self._entry: Entry | None = entry
        self._amounts: dict[str, float] = dict(entry.usage)

    def __getitem__(self, name: str) -> float:
        return self._priced()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._priced())

    def __len__(self) -> int:
        return len(self._priced())

    def _priced(self) -> dict[str, float]:
        entry, self._entry = self._entry, None
        if entry:
            try:
                self._amounts |= self._ledger.price(entry)
            except Exception:  # the provider's own counts must still be recorded
                _log.warning("Switchyard could not price a request", exc_info=True)
        return self._amounts


def _forms(entry: Entry) -> list[Prompt]:
    """The request as Hermes made it, and then with one more feature's edits each time."""
    exchange = entry.exchange
    to_come = {change.feature for change in exchange.changes}.intersection(entry.editing)
    prompts = [exchange.request.prompt]
    for feature in entry.editing:
        if feature not in to_come:
            prompts.append(prompts[-1])
            continue
        to_come.remove(feature)
        prompts.append(exchange.prompt(without=to_come) if to_come else entry.sent)
    return prompts


def _own_tools(entry: Entry) -> Counter[str]:
    """The characters that declare each feature's tools: a schema, or a line in the list of deferred ones."""
    declared = {tool.name: tool for tool in entry.exchange.request.prompt.tools}
    deferred = declared["tool_search"].description if "tool_search" in declared else ""
    chars: Counter[str] = Counter()
    for name, feature in entry.own_tools.items():
        if name in declared:
            chars[feature] += len(declared[name].text)
        elif name in deferred:
            chars[feature] += len(name) + _DEFERRED_SUMMARY_CHARS
    return chars


def _cause_of_extra_call(entry: Entry) -> str | None:
    """The feature without which this request would not have been made: it held a call, or hid what was read again."""
    for noted in entry.notes:
        if noted.extra_call:
            return next(iter(noted.chars))
    results, latest = entry.sent.of_kind("result"), entry.sent.steps
    read = {block.original for block in results if block.step == latest and tool_kind(block.tool) == "read"}
    hidden = {block.key for block in results if block.original in read and len(block.text) < len(block.original) / 2}
    hidden -= {block.key for block in results if block.step == latest}
    hiders = (c.feature for c in entry.exchange.changes if isinstance(c.edit, ReplaceResult) and c.edit.key in hidden)
    return next(hiders, None)
