"""Marking one request."""

from __future__ import annotations

from attrs import define, evolve

from hermes_switchyard import Decision, EditPrompt, Kit, ModelRequest, now
from hermes_switchyard.prompt import FIVE_MINUTES, ONE_HOUR, MarkCache, edited

from . import _hermes
from .heads import splits
from .lives import Allowance, lives
from .markers import positions
from .pace import Paces, audience_of
from .settings import Settings


@define
class Marked:
    """Of a turn."""

    life_is_chosen: bool | None = None
    """`None` until the turn has marked a request."""


def mark(kit: Kit[Settings], request: ModelRequest) -> Decision[EditPrompt] | None:
    prompt, cache = request.prompt, request.cache
    if cache.rules.cache != "markers":
        return None
    pace = kit.shared(Paces).note(audience_of(request.turn), now(), cache.pause)
    new_splits = [] if prompt.steps else splits(prompt)
    if new_splits:
        prompt = edited(prompt, new_splits)
    if len(prompt.blocks) > len(request.prompt.blocks):
        cache = evolve(cache, prompt=prompt, held=())
    markers = positions(prompt, cache.cached)
    if reason := _hermes_life_stands(kit, request):
        chosen = dict.fromkeys(markers, min(request.prompt.markers.values(), default=FIVE_MINUTES))
    else:
        allowance = request.turn.conversation.state(Allowance)
        chosen = lives(cache, markers, pace, allowance, scheduled=request.turn.platform == "cron")
        reason = "pauses_pay_for_an_hour" if ONE_HOUR in chosen.values() else "five_minutes_is_cheaper"
    edit = EditPrompt([*new_splits, MarkCache({prompt.blocks[at].ref: life for at, life in chosen.items()})])
    return Decision("marked", reason, edit, {"lives": list(chosen.values())})


def _hermes_life_stands(kit: Kit[Settings], request: ModelRequest) -> str:
    """The reason code, if it does."""
    marked = request.turn.state(Marked)
    if marked.life_is_chosen is None:
        marked.life_is_chosen = _hermes.life_is_chosen()
    if marked.life_is_chosen or not kit.settings.cache_one_hour:
        return "life_set_by_user"
    if "claude" not in request.route.model.lower():
        return "no_hour_on_route"
    return "hour_ignored_by_route" if request.cache.rules.life < ONE_HOUR else ""
