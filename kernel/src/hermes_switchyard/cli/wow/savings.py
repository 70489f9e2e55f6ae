"""What features saved, in tokens and in dollars. Whatever was not recorded stays unknown."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from ...contract.receipt import KERNEL
from ...contract.totals import Summary
from ...prompt import Prices

SAVED = {"input": "saved_input_tokens", "output": "saved_output_tokens"}
_USED = {"input": ("input_tokens", "cache_read_tokens", "cache_write_tokens"), "output": ("output_tokens",)}


def savings(summary: Summary, prices: Callable[[str], Prices | None]) -> dict[str, Any]:
    """Features report uncached tokens, net of the cache misses they caused. A negative figure is a loss."""
    saved = saved_tokens(summary.decisions.where(shadow=False).total.amounts)
    usage = summary.where(feature=KERNEL, event="usage")
    value = None
    if any(tokens is not None for tokens in saved.values()):
        rates = {side: _dollars_per_token(usage, side, prices) for side, tokens in saved.items() if tokens}
        if None not in rates.values():
            value = sum((saved[side] or 0) * (rate or 0) for side, rate in rates.items())
    requests = summary.requests.total
    return {
        "input_tokens": saved["input"],
        "output_tokens": saved["output"],
        "dollars": value,
        "net_dollars": None if value is None or requests.unknown_cost else value - requests.cost,
    }


def saved_tokens(amounts: Mapping[str, float]) -> dict[str, float | None]:
    return {side: amounts.get(name) for side, name in SAVED.items()}


def _dollars_per_token(usage: Summary, side: str, prices: Callable[[str], Prices | None]) -> float | None:
    """The list price of uncached tokens, averaged over the models in proportion to their use."""
    dollars = tokens = 0.0
    for kind, tally in usage.tallies.items():
        if (price := prices(kind.model)) is None:
            return None
        used = sum(tally.amounts.get(name, 0) for name in _USED[side])
        tokens += used
        dollars += used * getattr(price, side) / 1e6
    return dollars / tokens if tokens else None
