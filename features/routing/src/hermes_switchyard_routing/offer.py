"""The skills on offer in one conversation, ready to rank."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from hermes_switchyard import Embedder, Kit, Turn

from . import _hermes
from .catalog.claims import load_names
from .catalog.gating import Surroundings, is_offered, may_change
from .catalog.library import Library
from .catalog.snapshot import Snapshot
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
    """Those that may be chosen without being named."""
    names: Mapping[str, Skill | None]
    """Every skill by its lower-case name: `None` for one that is not on offer."""
    contested: frozenset[str] = frozenset()
    """Names that a loose Markdown file has too. Only `skill_view` can say which is meant."""

    @classmethod
    def of(cls, skills: Sequence[Skill], embedder: Embedder | None, track: Track = lambda skills, _: skills) -> Offer:
        """All of `skills`, indexed on the spot."""
        vectors = None
        if skills and (embedder := weights.usable(embedder)):
            texts = map(texts_of, track(skills, "Indexing"))
            vectors = Vectors.of(embedder.name, texts, partial(embedder.embed_many, cache=True))
        names = {skill.name.lower(): skill for skill in skills}
        allowed = np.array([not skill.is_manual for skill in skills], bool)
        return cls(Router(skills, Index.of(skills), vectors), embedder, allowed, names)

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
        self._gate = lru_cache(maxsize=16)(_gate)
        self._changeable = lru_cache(maxsize=4)(_changeable)

    def of(self, turn: Turn | None) -> Offer | None:
        """`None` while the first index is being built."""
        library = self._kit.shared(Library)
        catalog = library.catalog()
        if (current := catalog.current()) is None:
            return None
        here = Surroundings() if library.trial_root else self._surroundings(turn)
        able = tuple(_hermes.runs_here(skill.conditions) for skill in self._changeable(current))
        offer = self._gate(current, here, able)
        router = evolve(offer.router, vectors=catalog.vectors(current))
        return evolve(offer, router=router, embedder=weights.usable(self._kit.service(Embedder)))

    def _surroundings(self, turn: Turn | None) -> Surroundings:
        platform, tools = (turn.platform, _hermes.tools_of(turn)) if turn else ("", None)
        return Surroundings(
            _hermes.disabled_skills(platform), platform, tools, frozenset(self._kit.settings.candidates)
        )


def _changeable(current: Snapshot) -> list[Skill]:
    return list(filter(may_change, current.skills))


def _gate(current: Snapshot, here: Surroundings, _able: Sequence[bool]) -> Offer:
    """`_able` only tells the cache when a condition has changed."""
    skills, allowed = list(current.skills), np.zeros(len(current.skills), bool)
    names: dict[str, Skill | None] = dict.fromkeys(skill.name.lower() for skill in skills)
    for position, name in enumerate(load_names(current.skills, current.source.roots)):
        if name and is_offered(skills[position], name, here):
            declared = skills[position].name.lower()
            skill = skills[position] = evolve(skills[position], name=name)
            allowed[position] = not skill.is_manual
            names[name.lower()] = skill
            names[declared] = names[declared] or skill
    return Offer(Router(skills, current.index), None, allowed, names, frozenset(current.listing.loose))
