"""One time limit for all the features in one of Hermes's callbacks."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from attrs import Factory, define


@define
class Spending:
    seconds: float = 0.0
    overran: set[str] = Factory(set)

    def allowance(self, feature: str, callers: Collection[str], limit: float) -> float:
        """Half of the limit is reserved in equal shares, so a feature that hangs cannot starve those after it."""
        if feature in self.overran:
            return 0.0
        others = set(callers) - self.overran - {feature}
        share = limit / 2 / len({feature, *callers})
        return max(share, limit - self.seconds - share * len(others))


_spending: ContextVar[Spending | None] = ContextVar("switchyard_spending", default=None)


@contextmanager
def one_time_limit() -> Iterator[None]:
    token = _spending.set(Spending())
    try:
        yield
    finally:
        _spending.reset(token)


def spending() -> Spending:
    """Outside `one_time_limit`, each call has a limit of its own."""
    return _spending.get() or Spending()
