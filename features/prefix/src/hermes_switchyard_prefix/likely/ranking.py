"""The two rankings as one short list."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

from . import known
from .defined import Definitions
from .request import Request

T = TypeVar("T")

MOST = 3
RUNNER_UP = 0.25
"""Once some tool is needed, another comes along if its chance is this share of the best one's."""
# How sure a ranking must be that some tool is needed, from the figures that the fitting prints.
_SURE_KNOWN, _SURE_DEFINED = 0.7, 0.35


def likely(request: Request, definitions: Definitions) -> list[str]:
    """The tools among `definitions` that the request probably needs. Within each ranking, the likeliest is first."""
    found = []
    needs = known.chances(request)
    if sum(needs.values()) >= _SURE_KNOWN:
        found += [name for need in _best(needs) for name in need if name in definitions.names]
    if not known.names().issuperset(definitions.names):
        chances = definitions.chances(request)
        best = _best(chances)
        if chances[best[0]] >= _SURE_DEFINED and best[0] not in known.names():
            found += [name for name in best if name not in known.names()]
    return found


def _best(chances: Mapping[T, float]) -> list[T]:
    ranked = sorted(chances, key=lambda option: -chances[option])[:MOST]
    return [option for option in ranked if chances[option] >= RUNNER_UP * chances[ranked[0]]]
