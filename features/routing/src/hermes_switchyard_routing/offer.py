"""The skills on offer in one conversation, ready to rank."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import compress

import numpy as np
from attrs import Factory, evolve, frozen
from numpy.typing import NDArray

from hermes_switchyard import Embedder, Kit, MultilingualEmbedder, Turn
from hermes_switchyard.text.language import is_english

from . import _hermes
from .catalog.claims import load_names
from .catalog.gating import Surroundings, is_offered, may_change
from .catalog.library import Library
from .catalog.snapshot import Snapshot
from .learning.fingerprint import Fingerprint
from .learning.lessons import Lessons
from .learning.store import LessonStore
from .ranking import weights
from .ranking.index import Index
from .ranking.request import Request
from .ranking.router import Ranking, Router
from .ranking.situation import Situation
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
    situation: Situation = Situation()  # noqa: RUF009 (it is immutable)
    lessons: Lessons = Factory(Lessons)
    second_opinion: Callable[[Request, Ranking, Sequence[Skill]], Ranking] | None = None
    """A hosted ranker's, given the skills that may be chosen."""
    multilingual: tuple[Embedder, Vectors] | None = None
    """In place of `embedder` and the router's vectors, for a request that is not in English."""

    @classmethod
    def of(cls, skills: Sequence[Skill], embedder: Embedder | None, track: Track = lambda skills, _: skills) -> Offer:
        """All of `skills`, indexed on the spot."""
        embedder = weights.usable(embedder)
        vectors = _vectors(skills, embedder, track) if skills and embedder else None
        names = {skill.name.lower(): skill for skill in skills}
        allowed = np.array([not skill.is_manual for skill in skills], bool)
        return cls(Router(skills, Index.of(skills), vectors), embedder, allowed, names)

    def with_multilingual(self, embedder: Embedder | None, track: Track = lambda skills, _: skills) -> Offer:
        if self.router.skills and (embedder := weights.usable(embedder)):
            return evolve(self, multilingual=(embedder, _vectors(self.router.skills, embedder, track)))
        return self

    @property
    def skills(self) -> list[Skill]:
        return self._where(self.allowed)

    def rank(self, request: Request, refused: Sequence[str] = ()) -> Ranking:
        """`refused` are lower-case names."""
        allowed = self.allowed
        if refused:
            allowed = allowed & [skill.name.lower() not in refused for skill in self.router.skills]
        router, embedder = self.router, self.embedder
        if self.multilingual and not is_english(request.ask):
            embedder, vectors = self.multilingual
            router, request = evolve(router, vectors=vectors), request.unglossed()
        ranking = router.rank(request, self.situation, embedder, allowed)
        if self.second_opinion and ranking.matches:
            ranking = self.second_opinion(request, ranking, self._where(allowed))
        if self.lessons.taught and request.words:
            taught = {lesson.skill for lesson in self.lessons.taught}
            skills = {skill.name: skill for skill in self._where(allowed) if skill.name in taught}
            ranking = self.lessons.apply(ranking, Fingerprint.of(request, embedder), skills)
        return ranking

    def _where(self, allowed: NDArray[np.bool_]) -> list[Skill]:
        return list(compress(self.router.skills, allowed.tolist()))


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
        lessons = self._kit.shared(LessonStore).current()
        offer = self._gate(current, here, lessons.never, able)
        embedder, other = (weights.usable(self._kit.service(kind)) for kind in (Embedder, MultilingualEmbedder))
        router = evolve(offer.router, vectors=catalog.vectors(current, embedder))
        if other and (vectors := catalog.vectors(current, other)):
            offer = evolve(offer, multilingual=(other, vectors))
        situation = Situation.of(turn.history, turn.quoted) if turn else Situation()
        return evolve(offer, router=router, embedder=embedder, situation=situation, lessons=lessons)

    def _surroundings(self, turn: Turn | None) -> Surroundings:
        platform, tools = (turn.platform, _hermes.tools_of(turn)) if turn else ("", None)
        return Surroundings(
            _hermes.disabled_skills(platform), platform, tools, frozenset(self._kit.settings.candidates)
        )


def _vectors(skills: Sequence[Skill], embedder: Embedder, track: Track) -> Vectors:
    return Vectors.of(embedder.name, map(texts_of, track(skills, "Indexing")), partial(embedder.embed_many, cache=True))


def _changeable(current: Snapshot) -> list[Skill]:
    return list(filter(may_change, current.skills))


def _gate(current: Snapshot, here: Surroundings, never: Sequence[str], _able: Sequence[bool]) -> Offer:
    """`_able` only tells the cache when a condition has changed."""
    skills, allowed = list(current.skills), np.zeros(len(current.skills), bool)
    names: dict[str, Skill | None] = dict.fromkeys(skill.name.lower() for skill in skills)
    for position, name in enumerate(load_names(current.skills, current.source.roots)):
        if name and is_offered(skills[position], name, here):
            declared = skills[position].name.lower()
            skill = skills[position] = evolve(skills[position], name=name)
            allowed[position] = not (skill.is_manual or name in never)
            names[name.lower()] = skill
            names[declared] = names[declared] or skill
    return Offer(Router(skills, current.index), None, allowed, names, frozenset(current.listing.loose))
