"""Where lessons come from: `/switchyard routing`, a correction in the user's own words, or a skill the model opens."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from attrs import Factory, define

from hermes_switchyard import Conversation, Decision, Embedder, Kit, ToolResult, Turn, embedder_for

from ..catalog.library import Library
from ..ranking import weights
from ..ranking.request import Request
from ..settings import Settings
from .fingerprint import Fingerprint
from .lessons import Kind, Lesson, Lessons
from .store import LessonStore

_OPENED_IN_A_TURN = 2  # a model that opens more is browsing


@define
class Episode:
    """A request that was routed, and what came of it. It lives in memory only."""

    turn_id: str
    request: Request
    loaded: str = ""
    pointed: tuple[str, ...] = ()
    opened: list[str] = Factory(list)

    @property
    def offered(self) -> tuple[str, ...]:
        return (self.loaded,) if self.loaded else self.pointed


@define
class Episodes:
    """A conversation's."""

    latest: Episode | None = None
    latest_offering: Episode | None = None

    @staticmethod
    def of(conversation: Conversation) -> Episodes:
        return conversation.state(Episodes)

    def offer(self, turn_id: str, loaded: str = "", pointed: Iterable[str] = ()) -> None:
        if self.latest and self.latest.turn_id == turn_id:
            self.latest.loaded, self.latest.pointed = loaded, tuple(pointed)
            self.latest_offering = self.latest


def teach(kit: Kit[Settings], episode: Episode, lessons: Iterable[tuple[Kind, str]]) -> None:
    """Raises `StorageError`."""
    embedder = embedder_for(kit, episode.request.ask)
    asked = episode.request if embedder is kit.service(Embedder) else episode.request.unglossed()
    request = Fingerprint.of(asked, weights.usable(embedder))

    def add_all(known: Lessons) -> Lessons:
        for kind, name in lessons:
            known = known.add(Lesson(kind, name, request))
        return known

    kit.shared(LessonStore).change(add_all)


def correction(episode: Episode, right: str = "") -> list[tuple[Kind, str]]:
    """What was offered was wrong, and perhaps another skill was `right`."""
    lessons: list[tuple[Kind, str]] = [("wrong", name) for name in episode.offered if name != right]
    return [*lessons, ("use", right)] if right else lessons


def learn_from_correction(kit: Kit[Settings], turn: Turn, right: str) -> bool:
    episode = Episodes.of(turn.conversation).latest_offering
    if not (episode and _may_learn(kit, turn)):
        return False
    kit.background(partial(teach, kit, episode, correction(episode, right)))
    return True


def learn_from_opening(kit: Kit[Settings], result: ToolResult) -> Decision[None] | None:
    turn, name = result.call.turn, result.data.get("name")
    episode = Episodes.of(turn.conversation).latest
    if result.failed or result.call.args.get("file_path") or not isinstance(name, str):
        return None
    if not (episode and episode.turn_id == turn.id and _may_learn(kit, turn)):
        return None
    if name == episode.loaded or name in episode.opened or len(episode.opened) >= _OPENED_IN_A_TURN:
        return None
    episode.opened.append(name)
    lesson: tuple[Kind, str] = "opened", name
    kit.background(partial(teach, kit, episode, [lesson]))
    return Decision("learned", "model_opened_skill", detail={"skill": name})


def _may_learn(kit: Kit[Settings], turn: Turn) -> bool:
    is_real = not (kit.shadow or kit.shared(Library).on_trial)
    return is_real and kit.settings.automatic_skill_learning and turn.may_change_settings
