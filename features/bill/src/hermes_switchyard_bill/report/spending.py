"""Pricing the usage that falls in a window."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from hermes_switchyard import Kit, Summary
from hermes_switchyard.prompt import MARKERS, Prices
from hermes_switchyard.storage import dig

from .sources import Lineage, Source
from .usage import Activity, Billing, Session, Tokens, Usage

Basis = Literal["provider", "model_prices", "hermes", "price_list", "subscription", "unknown"]


class Rates(NamedTuple):
    """What one token of each kind comes to."""

    fresh: float
    read: float
    written: float
    output: float

    @classmethod
    def of(cls, prices: Prices, hour_share: float = 0.0) -> Rates:
        """`hour_share` of the writes were for an hour."""
        read = prices.input * MARKERS.read if prices.cache_read is None else prices.cache_read
        write = prices.input * MARKERS.write if prices.cache_write is None else prices.cache_write
        write += hour_share * max(prices.input * MARKERS.long_write - write, 0)
        return cls(prices.input, read, write, prices.output).times(1e-6)

    def times(self, factor: float) -> Rates:
        return Rates(self.fresh * factor, self.read * factor, self.written * factor, self.output * factor)

    def charge(self, tokens: Tokens) -> float:
        return self.not_read(tokens) + tokens.read * self.read + tokens.output * self.output

    def not_read(self, tokens: Tokens) -> float:
        """The charge for the input that did not come from the cache."""
        return tokens.fresh * self.fresh + tokens.written * self.written


class Spent(NamedTuple):
    """The part of a `Usage` that is in the window."""

    usage: Usage
    source: Source
    conversation: Session
    tokens: Tokens
    times: Activity
    """The weights add up to 1."""
    basis: Basis
    cost: float | None
    rates: Rates
    """In the unit of the whole `Spending`, like `amount`."""
    amount: float


class Spending(NamedTuple):
    items: Sequence[Spent]
    in_dollars: bool
    """Otherwise amounts are in uncached input tokens, since most of the usage has no price."""
    total: float


class _Price(NamedTuple):
    basis: Basis
    dollars: Rates | None
    weights: Rates
    """As multiples of an uncached input token."""


_USUAL = Prices(1.0, MARKERS.output)


def spending(kit: Kit[Any], usages: Iterable[Usage], lineage: Lineage, since: float, receipts: Summary) -> Spending:
    recent = [(usage, *part) for usage in usages if (part := _from(since, usage))]
    hour_shares = _hour_shares(kit, [(usage.billing.model, tokens) for usage, tokens, _ in recent], receipts)
    pricer = _Pricer(kit, hour_shares)
    priced = [(usage, tokens, times, pricer.price(usage.billing)) for usage, tokens, times in recent]
    paid = sum(price.weights.charge(tokens) for _, tokens, _, price in priced if price.dollars and any(price.dollars))
    in_dollars = 2 * paid > sum(price.weights.charge(tokens) for _, tokens, _, price in priced)
    items = []
    for usage, tokens, times, price in priced:
        cost = price.dollars.charge(tokens) if price.dollars else None
        rates = (price.dollars or Rates(0, 0, 0, 0)) if in_dollars else price.weights
        whose = lineage.source(usage), lineage.conversation(usage.session)
        items.append(Spent(usage, *whose, tokens, times, price.basis, cost, rates, rates.charge(tokens)))
    return Spending(items, in_dollars, sum(item.amount for item in items))


def _from(since: float, usage: Usage) -> tuple[Tokens, Activity] | None:
    """Hermes keeps only a session's totals, so they are spread over time as its messages are."""
    recent = [slot for slot in usage.activity if slot[0] >= since]
    if not (recent and any(usage.billing.tokens)):
        return None
    inside, whole = sum(weight for _, weight in recent), sum(weight for _, weight in usage.activity)
    return usage.billing.tokens.times(inside / whole), [(at, weight / inside) for at, weight in recent]


def _hour_shares(kit: Kit[Any], used: Sequence[tuple[str, Tokens]], receipts: Summary) -> dict[str, float]:
    """By model. Hermes prices a write for an hour like one for five minutes, though it costs more."""
    written: defaultdict[str, float] = defaultdict(float)
    for model, tokens in used:
        written[model] += tokens.written
    if dig(kit.host_config, ("prompt_caching", "cache_ttl")) == "1h":
        return {model: 1.0 for model in written if "claude" in model.lower()}
    return {
        model: min(receipts.where(event="usage", model=model).total.amounts.get("hour_write_tokens", 0) / tokens, 1)
        for model, tokens in written.items()
        if tokens
    }


class _Pricer:
    def __init__(self, kit: Kit[Any], hour_shares: Mapping[str, float]) -> None:
        self._kit = kit
        self._hour_shares = hour_shares
        self._listed = cache(self._look_up)

    def price(self, billing: Billing) -> _Price:
        listed, short_lived = self._listed(billing.model, billing.provider)
        reported = billing.actual or (billing.estimated if billing.status == "actual" else 0)
        weight = listed.weights.charge(billing.tokens)
        if reported > 0 and weight:
            return _Price("provider", listed.weights.times(reported / weight), listed.weights)
        if listed.basis == "model_prices":
            return listed
        if billing.subscription or billing.status == "included":
            return _Price("subscription", None, listed.weights)
        if billing.estimated > 0 and billing.status != "unknown" and weight:
            unit = billing.estimated / short_lived.charge(billing.tokens)
            return _Price("hermes", listed.weights.times(unit), listed.weights)
        return listed

    def _look_up(self, model: str, provider: str) -> tuple[_Price, Rates]:
        """With the weights that Hermes's own estimate assumes."""
        prices, hour_share = self._kit.prices(model, provider), self._hour_shares.get(model, 0.0)
        shape = prices if prices and prices.input else _USUAL
        weights = Rates.of(shape, hour_share).times(1e6 / shape.input)
        basis: Basis = "model_prices" if self._kit.chosen_prices(model) else "price_list" if prices else "unknown"
        price = _Price(basis, Rates.of(prices, hour_share) if prices else None, weights)
        return price, Rates.of(shape).times(1e6 / shape.input)
