"""Receipts added up: the same sums whether they come from rollups or from single receipts."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar

from attrs import Factory, define, frozen

from .receipt import KERNEL, Receipt

_N = TypeVar("_N", int, float)


class Kind(NamedTuple):
    """What receipts are counted by."""

    feature: str
    event: str
    outcome: str
    reason: str
    tier: str
    shadow: bool
    model: str
    """The one that answered a question or, for the kernel's `usage`, the main model."""

    @classmethod
    def of(cls, r: Receipt) -> Kind:
        model = r.detail.get("model") if (r.feature, r.event) == (KERNEL, "usage") else r.model
        return cls(r.feature, r.event, r.outcome, r.reason, r.tier, r.shadow, str(model or ""))


@define
class Tally:
    count: int = 0
    cost: float = 0.0
    """US dollars, over the receipts whose cost is known."""
    unknown_cost: int = 0
    """How many receipts had no cost."""
    input_tokens: int = 0
    output_tokens: int = 0
    amounts: dict[str, float] = Factory(dict)
    reported: dict[str, int] = Factory(dict)
    """How many receipts held each amount."""
    latencies: dict[str, int] = Factory(dict)
    """How many receipts took each time, in milliseconds to two significant figures."""

    def add(self, receipt: Receipt) -> None:
        self.count += 1
        self.cost += receipt.cost or 0
        self.unknown_cost += receipt.cost is None
        self.input_tokens += receipt.input_tokens or 0
        self.output_tokens += receipt.output_tokens or 0
        _add(self.amounts, receipt.amounts)
        _add(self.reported, dict.fromkeys(receipt.amounts, 1))
        _add(self.latencies, {f"{round(receipt.latency_ms, 2):.2g}": 1})

    def merge(self, other: Tally) -> None:
        self.count += other.count
        self.cost += other.cost
        self.unknown_cost += other.unknown_cost
        self.input_tokens += other.input_tokens
        self.output_tokens += other.output_tokens
        _add(self.amounts, other.amounts)
        _add(self.reported, other.reported)
        _add(self.latencies, other.latencies)

    def latency_ms(self, percentile: float) -> float | None:
        """By nearest rank; `None` with no receipts."""
        rank = math.ceil(self.count * percentile / 100)
        for time in sorted(self.latencies, key=float):
            rank -= self.latencies[time]
            if rank <= 0:
                return float(time)
        return None


@frozen
class Summary:
    """Sums to slice: `summary.where(feature="effort", shadow=False).counts("outcome")`."""

    tallies: Mapping[Kind, Tally] = Factory(dict)

    @classmethod
    def of(cls, parts: Iterable[tuple[Kind, Tally]]) -> Summary:
        tallies: defaultdict[Kind, Tally] = defaultdict(Tally)
        for kind, tally in parts:
            tallies[kind].merge(tally)
        return cls(dict(tallies))

    def where(self, **fields: object) -> Summary:
        """Only the receipts with these values of `Kind`'s fields."""
        return Summary(
            {
                kind: tally
                for kind, tally in self.tallies.items()
                if all(getattr(kind, name) == value for name, value in fields.items())
            }
        )

    def counts(self, field: str) -> dict[str, int]:
        """How many receipts have each value of one of `Kind`'s fields, commonest first."""
        counts: Counter[str] = Counter()
        for kind, tally in self.tallies.items():
            counts[getattr(kind, field)] += tally.count
        return dict(counts.most_common())

    @property
    def count(self) -> int:
        return sum(tally.count for tally in self.tallies.values())

    @property
    def total(self) -> Tally:
        total = Tally()
        for tally in self.tallies.values():
            total.merge(tally)
        return total

    @property
    def decisions(self) -> Summary:
        """What features recorded, without the kernel's bookkeeping."""
        return Summary({kind: tally for kind, tally in self.tallies.items() if kind.feature != KERNEL})

    @property
    def turns(self) -> Summary:
        return self.where(feature=KERNEL, event="turn")

    @property
    def requests(self) -> Summary:
        """Hosted requests: the only receipts whose cost and tokens add up."""
        return self.where(feature=KERNEL, event="request")


def tally_by_kind(receipts: Iterable[Receipt]) -> dict[Kind, Tally]:
    tallies: defaultdict[Kind, Tally] = defaultdict(Tally)
    for receipt in receipts:
        if receipt.counted:
            tallies[Kind.of(receipt)].add(receipt)
    return dict(tallies)


def _add(sums: dict[str, _N], more: Mapping[str, _N]) -> None:
    for name, value in more.items():
        sums[name] = sums.get(name, 0) + value
