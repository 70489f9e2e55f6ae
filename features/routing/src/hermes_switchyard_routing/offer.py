"""The skills on offer in one conversation, ready to rank."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from hermes_switchyard import Embedder, Kit, Turn

from . import _hermes
from .catalog.gating import Surroundings, is_offered
from .catalog.library import Library
from .ranking import weights
from .ranking.index import Index
from .ranking.request import Request
from .ranking.router import Ranking, Router
from .ranking.vectors import Vectors, texts_of
from .settings import Settings
from .skill import Skill

Track = Callable[[Sequence[Skill], str], Iterable[Skill]]


@frozen(eq=False)
class Offer:
    router: Router
    embedder: Embedder | None
    allowed: NDArray[np.bool_]
    names: Mapping[str, Skill | None]
    """Every skill by its lower-case name: `None` for one that is not on offer."""

    @classmethod
    def of(cls, skills: Sequence[Skill], embedder: Embedder | None, track: Track = lambda skills, _: skills) -> Offer:
        """All of `skills`, indexed on the spot."""
        vectors = None
        if skills and (embedder := weights.usable(embedder)):
            texts = map(texts_of, track(skills, "Indexing"))
            vectors = Vectors.of(embedder.name, texts, partial(embedder.embed_many, cache=True))
        names = {skill.name.lower(): skill for skill in skills}
        return cls(Router(skills, Index.of(skills), vectors), embedder, np.ones(len(skills), bool), names)

    @property
    def skills(self) -> list[Skill]:
        return [self.router.skills[position] for position in np.flatnonzero(self.allowed).tolist()]

    def rank(self, request: Request, refused: Sequence[str] = ()) -> Ranking:
        allowed = self.allowed
        if refused:
            allowed = allowed & [skill.name.lower() not in refused for skill in self.router.skills]
        return self.router.rank(request, self.embedder, allowed)


class Offers:
    """A profile's offers. Gating thousands of skills is too slow to redo on every turn."""

    def __init__(self, kit: Kit[Settings]) -> None:
        self._kit = kit
        self._gated: tuple[object, dict[Surroundings, Offer]] = None, {}

    def of(self, turn: Turn | None) -> Offer | None:
        """`None` while the first index is being built."""
        library = self._kit.shared(Library)
        if (router := library.router()) is None:
            return None
        here = Surroundings()
        if not library.trial_root:
            disabled = _hermes.disabled_skills(turn.platform if turn else "")
            tools = _hermes.running_agent(turn).tools if turn else None
            here = Surroundings(disabled, tools, frozenset(self._kit.settings.candidates))
        index, gated = self._gated
        if index is not router.index or len(gated) > 16:
            self._gated = _, gated = router.index, {}
        if here not in gated:
            gated[here] = _gate(router, here, library.claim_order())
        return evolve(gated[here], router=router, embedder=weights.usable(self._kit.service(Embedder)))


def _gate(router: Router, here: Surroundings, claim_order: Mapping[str, int]) -> Offer:
    allowed = np.zeros(len(router.skills), bool)
    names: dict[str, Skill | None] = {}
    for position, skill in sorted(enumerate(router.skills), key=lambda pair: claim_order.get(pair[1].path, 0)):
        if names.get(name := skill.name.lower()) is None:  # the first skill of a name wins
            allowed[position] = is_offered(skill, here)
            names[name] = skill if allowed[position] else None
    return Offer(evolve(router, vectors=None), None, allowed, names)
