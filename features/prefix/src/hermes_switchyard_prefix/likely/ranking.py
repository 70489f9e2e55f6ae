"""The two rankings as one short list."""

from __future__ import annotations

from . import known
from .defined import Definitions
from .request import Request
from .weights import fitted

_MOST_DEFINED = 3


def likely(request: Request, definitions: Definitions) -> dict[str, float]:
    """The tools among `definitions` that the request probably needs, with their chances, likeliest first."""
    floors = fitted()["floors"]
    own = {name: chance for name, chance in known.chances(request).items() if chance >= floors["known"]}
    found = {name: chance for name, chance in own.items() if name in definitions.names}
    if not known.names().issuperset(definitions.names):
        chances = definitions.chances(request)
        best = sorted(chances, key=lambda name: -chances[name])[:_MOST_DEFINED]
        floor = max(floors["defined"], chances[best[0]] / 2)
        found |= {name: chances[name] for name in best if chances[name] >= floor and name not in known.names()}
    return dict(sorted(found.items(), key=lambda item: -item[1]))
