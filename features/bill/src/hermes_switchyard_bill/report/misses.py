"""Input that the provider had seen, or could have, and that was paid for again at the full price."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import define

from hermes_switchyard import Summary

from .parts import Anatomy
from .spending import Spending

_NOISE = 0.25  # of the new text, whose size is known only roughly
_CAUSES = {"break": "expired", "pause": "expired", "compaction": "history_changed"}


@define
class Missed:
    tokens: float = 0.0
    amount: float = 0.0
    """Above what a read would have cost."""
    estimated: bool = False


class Estimate(NamedTuple):
    reason: str
    tokens: float
    amount: float


def by_cause(
    anatomies: Sequence[Anatomy], spending: Spending, receipts: Summary, measured_from: float
) -> dict[str, Missed]:
    """From receipts, and by estimate for the time before `measured_from`."""
    causes: defaultdict[str, Missed] = defaultdict(Missed)
    main = [item for item in spending.items if not item.usage.task]
    above_reads = sum(item.rates.not_read(item.tokens) - item.tokens.not_read * item.rates.read for item in main)
    premium = above_reads / (sum(item.tokens.not_read for item in main) or 1)
    for kind, tally in receipts.where(outcome="missed").tallies.items():
        tokens = tally.amounts.get("missed_tokens", 0)
        causes[kind.reason].tokens += tokens
        causes[kind.reason].amount += tokens * premium
    for anatomy in anatomies:
        earlier = sum(item.amount * share for item in anatomy.items for at, share in item.times if at < measured_from)
        share = earlier / sum(item.amount for item in anatomy.items)
        for reason, tokens, amount in estimates(anatomy) if share else ():
            missed = causes[_CAUSES.get(reason, reason)]
            missed.tokens += tokens * share
            missed.amount += amount * share
            missed.estimated = True
    return {cause: missed for cause, missed in causes.items() if missed.amount > 0}


def estimates(anatomy: Anatomy) -> Iterator[Estimate]:
    """What was not read and was not new is given to each likely reason in turn, the surest first."""
    outline, tokens, scale = anatomy.outline, anatomy.tokens, anatomy.scale
    not_read, charge = anatomy.not_read
    if not (not_read and outline.calls):
        return
    as_reads = sum(item.rates.read * item.usage.billing.tokens.not_read for item in anatomy.items)
    premium = (charge - as_reads) / not_read
    new = sum(outline.new.values()) * scale
    left = not_read - new
    restarts = {"break": outline.breaks, "compaction": outline.compactions}
    if tokens.written:  # a cache without markers outlives a short pause
        restarts["pause"] = outline.pauses
    likely = {reason: (own.calls * anatomy.head + own.history) * scale for reason, own in restarts.items()}
    likely["first_request"] = anatomy.head * scale
    if left - sum(likely.values()) > _NOISE * new:
        likely["unexplained" if tokens.read or tokens.written else "not_cached"] = left
    for reason, most in likely.items():
        if (missed := min(most, left)) > 0:
            left -= missed
            yield Estimate(reason, missed * anatomy.weight, missed * premium * anatomy.weight)
