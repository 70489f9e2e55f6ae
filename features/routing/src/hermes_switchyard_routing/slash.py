"""`/switchyard routing …`"""

from __future__ import annotations

from collections import Counter
from difflib import get_close_matches

from hermes_switchyard import Kit, Turn, UsageError
from hermes_switchyard.storage import StorageError

from .learning.store import LessonStore
from .learning.teaching import Episodes, correction, teach
from .offer import Offer, Offers
from .settings import Settings

_USAGE = """\
/switchyard routing wrong          the skill last loaded or pointed to did not fit
/switchyard routing use NAME       this skill is the one for requests like the last
/switchyard routing never NAME     load this skill only when it is named
/switchyard routing forget [NAME]  erase what was learned, about one skill or all"""
_NOT_ALLOWED = "Only those who may change settings here can teach routing."


def answer(kit: Kit[Settings], words: list[str], last_turn: Turn | None, may_change_settings: bool) -> str:
    verb, name = "".join(words[:1]).lower(), " ".join(words[1:]).strip("`'\"/")
    if verb in ("", "status"):
        return f"{_learned(kit)}\n\n{_USAGE}"
    if not (verb == "forget" or (verb, bool(name)) in (("wrong", False), ("use", True), ("never", True))):
        raise UsageError(_USAGE)
    if not may_change_settings:
        raise UsageError(_NOT_ALLOWED)
    episodes = Episodes.of(last_turn.conversation) if last_turn else Episodes()
    try:
        if verb == "wrong":
            return _wrong(kit, episodes)
        if verb == "use":
            return _use(kit, episodes, name)
        return _never(kit, name) if verb == "never" else _forget(kit, name)
    except (StorageError, OSError) as error:
        raise UsageError(f"Nothing was changed: {error}") from error


def _wrong(kit: Kit[Settings], episodes: Episodes) -> str:
    if not (episode := episodes.latest_offering):
        raise UsageError("Routing has not loaded or pointed to a skill in this conversation.")
    teach(kit, episode, correction(episode))
    episodes.latest = episode  # a `use` that follows is about the same request
    return (
        f"Learned: not {' or '.join(episode.offered)} for requests like that one."
        " If another skill fits, say which with /switchyard routing use NAME."
    )


def _use(kit: Kit[Settings], episodes: Episodes, typed: str) -> str:
    offer = _offer(kit)
    name = _installed(offer, typed)
    skill = offer.names[name.lower()]
    if skill is None or skill.is_manual:
        why = "is disabled, or cannot run here" if skill is None else "is to load only when named, by its author's wish"
        raise UsageError(f"{name} {why}.")
    if not episodes.latest:
        raise UsageError("There is no request to learn from yet. Ask for something first.")
    teach(kit, episodes.latest, correction(episodes.latest, name))
    return f'Learned: {name} for requests like your last. Say "try again" to have it loaded now.'


def _never(kit: Kit[Settings], typed: str) -> str:
    name = _installed(_offer(kit), typed)
    kit.shared(LessonStore).change(lambda lessons: lessons.banning(name))
    return f"{name} will load only when you name it. To undo that: /switchyard routing forget {name}"


def _forget(kit: Kit[Settings], typed: str) -> str:
    store = kit.shared(LessonStore)
    if not typed:
        store.erase()
        return "Routing has forgotten all that it had learned."
    known = {*store.current().never, *(lesson.skill for lesson in store.current().taught)}
    if not (name := next((name for name in known if name.lower() == typed.lower()), None)):
        raise UsageError(f"Routing has learned nothing about {typed!r}.")
    store.change(lambda lessons: lessons.without(name))
    return f"Routing has forgotten what it had learned about {name}."


def _learned(kit: Kit[Settings]) -> str:
    lessons = kit.shared(LessonStore).current()
    kinds = Counter(lesson.kind for lesson in lessons.taught)
    counts = (
        f"Lessons: {kinds['use'] + kinds['wrong']} from corrections, {kinds['opened']} from skills the model opened."
    )
    return f"{counts}\nOnly when named: {', '.join(lessons.never)}." if lessons.never else counts


def _offer(kit: Kit[Settings]) -> Offer:
    if (offer := kit.shared(Offers).of(None)) is None:
        raise UsageError("Your skills are still being indexed. Try again in a moment.")
    return offer


def _installed(offer: Offer, typed: str) -> str:
    if typed.lower() not in offer.names:
        close = get_close_matches(typed.lower()[:128], offer.names, 3)
        raise UsageError(f"No skill is called {typed[:128]!r}." + f" Did you mean {' or '.join(close)}?" * bool(close))
    skill = offer.names[typed.lower()]
    return skill.name if skill else typed
