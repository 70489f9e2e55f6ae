"""Bringing simulated charges into line with what the provider really billed."""

from __future__ import annotations

from ...prompt import Charge, Rules

_TOLERANCE = 0.1  # our count by characters is rough
_ROUNDING_TOKENS = 512  # providers cache in blocks


def as_billed(charge: Charge, expected: Charge, reported: Charge) -> Charge:
    """A charge for another form of the request that was sent, which was `expected` to cost one thing and `reported`.

    A miss that we did not foresee, or a hit, would have met the other form too.
    """
    foreseen, real = expected.read / expected.tokens, reported.read / reported.tokens
    if abs(real - foreseen) <= _TOLERANCE + _ROUNDING_TOKENS / reported.tokens:
        return charge
    read = charge.read * real / foreseen if real < foreseen else max(charge.read, real * charge.tokens)
    rest = charge.tokens - read
    if not reported.written:
        return Charge(read, uncached=rest)
    long = rest * _long_share(charge)
    return Charge(read, long, rest - long)


def with_lives(reported: Charge, expected: Charge) -> Charge:
    """Hermes's counts do not say which writes were for an hour."""
    long = reported.written * _long_share(expected)
    return reported._replace(written_long=long, written=reported.written - long)


def rate_at(token: float, charge: Charge, rules: Rules) -> float:
    """The price of the request's token at this offset."""
    for size, rate in zip(charge, (rules.read, rules.long_write, rules.write, 1.0), strict=True):
        token -= size
        if token < 0:
            return rate
    return 1.0


def _long_share(charge: Charge) -> float:
    return charge.written_long / (charge.written_long + charge.written) if charge.written_long else 0.0
