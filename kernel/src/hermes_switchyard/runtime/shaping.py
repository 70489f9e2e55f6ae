"""Shaping a request to the main model: the conversation's lasting edits, then each feature's new ones."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from typing import Any

from attrs import Factory, define, evolve

from .. import hermes
from ..contract.clock import now
from ..contract.decisions import Decision
from ..contract.events import Conversation, ModelRequest, ModelResponse, Turn
from ..contract.receipt import KERNEL
from ..prompt import EditPrompt, EditRequest, Lasting, MarkCache, Prompt, Route, edited
from . import tools
from .cache_watch import CacheWatch
from .containment import Call, checked, failure
from .exchange import Change, Exchange, compose, finish
from .lasting import Kept, Key
from .ledger import Entry, Notes
from .profile import Profile

HOOK = "before_request"
REFUSAL_SECONDS = 86_400
_SAVED_EVERY_SECONDS = 20


@define
class Requests:
    """A turn's requests to the main model."""

    latest: Exchange | None = None
    refused: set[str] = Factory(set)
    """The features whose new edits stay out of the rest of the turn."""

    def release(self) -> None:
        self.latest = None


@define
class Standing:
    """What a conversation's provider has yet to accept, and has accepted."""

    untried: set[Key] = Factory(set)
    accepted: set[object] = Factory(set)
    route: Route | None = None
    """The one that answered last, in this process."""
    placed_markers: bool = False
    saved: tuple[str, str, float] = ("", "", 0.0)

    def is_new(self, change: Change) -> bool:
        return change.key in self.untried if change.key else change.identity not in self.accepted


@define
class _OwnTools:
    """A conversation's tools do not change, so features are asked once."""

    features: Mapping[str, str] | None = None

    def of(self, profile: Profile) -> Mapping[str, str]:
        if self.features is None:
            self.features = {name: feature for name, (feature, _) in tools.offered(profile).items()}
        return self.features


def shape(
    profile: Profile, turn: Turn, route: Route, body: Mapping[str, Any], number: int = 1, session_id: str = ""
) -> Mapping[str, Any]:
    """The body to send."""
    requests = turn.state(Requests)
    plain = read(body, route, requests.latest.request.prompt if requests.latest else None)
    request = ModelRequest(turn, route, body, number, plain)
    shaping = _Shaping(profile, Exchange(request, session_id or turn.conversation.id))
    if requests.latest is None:
        _restore(profile, turn.conversation, shaping.exchange.session_id, plain, turn.agent)
    requests.latest = shaping.exchange
    turn.sent, sent = shaping.run()
    return sent


def follow(profile: Profile, turn: Turn, route: Route, body: Mapping[str, Any], session_id: str) -> Mapping[str, Any]:
    """For a fork that resends another conversation to share its cache: that one's lasting edits, and no new ones."""
    plain, parent = read(body, route), profile.conversations.get(session_id)
    if turn.state(Requests).latest is None:
        _restore(profile, parent, session_id, plain, None)
    changes = _lasting(profile, parent.state(Kept).edits)
    turn.state(Requests).latest = Exchange(ModelRequest(turn, route, body, prompt=plain), "", changes)
    turn.sent, sent = compose(plain, changes)
    return sent


def answered(profile: Profile, turn: Turn, route: Route, usage: Mapping[str, int], number: int = 1) -> None:
    response, exchange = ModelResponse(turn, route, usage, number), turn.state(Requests).latest
    previous_at = turn.conversation.state(CacheWatch).last_at
    if exchange and exchange.session_id and turn.sent:
        kept, standing = turn.conversation.state(Kept), turn.conversation.state(Standing)
        standing.route = route
        standing.untried.clear()
        standing.accepted.update(change.identity for change in exchange.changes if not change.key)
        standing.placed_markers = any(isinstance(change.edit, MarkCache) for change in exchange.changes)
        rules = profile.routes.rules(turn.sent)
        miss = turn.conversation.state(CacheWatch).answered(profile.routes, turn.sent, usage, exchange.editors, kept)
        response = evolve(response, rules=rules, miss=miss)
        session_id, opening, saved_at = standing.saved
        if (session_id, opening) != (exchange.session_id, kept.opening) or now() - saved_at > _SAVED_EVERY_SECONDS:
            save(profile, turn.conversation, exchange.session_id)
    amounts = _priced(profile, turn, usage, previous_at)
    profile.record(KERNEL, "usage", Decision("observed", "model_usage", None, {"model": route.model}, amounts), turn)
    profile.calls.decide("after_response", (), turn, response=response)


def _priced(profile: Profile, turn: Turn, usage: Mapping[str, int], previous_at: float) -> Mapping[str, float]:
    """The provider's counts, with the ledger's account of the request."""
    exchange, sent, notes = turn.state(Requests).latest, turn.sent, turn.state(Notes).take()
    if not (profile.ledger and exchange and sent):
        return usage
    entry = Entry(
        conversation=turn.conversation,
        exchange=exchange,
        sent=sent,
        usage=usage,
        rules=profile.routes.rules(sent),
        at=now(),
        previous_at=previous_at,
        notes=notes,
        editing=[implementation.plugin_name for implementation in profile.configuration.implementations(HOOK)],
        own_tools=turn.conversation.state(_OwnTools).of(profile),
    )
    return profile.ledger.amounts(entry)


def read(body: Mapping[str, Any], route: Route, after: Prompt | None = None) -> Prompt:
    return Prompt.read(body, route, hermes.own_tool_name if route.api_mode == "anthropic_messages" else str, after)


def save(profile: Profile, conversation: Conversation, session_id: str) -> None:
    kept = conversation.state(Kept)
    profile.lasting.save(kept, session_id)
    conversation.state(Standing).saved = (session_id, kept.opening, kept.used_at)


class _Shaping:
    def __init__(self, profile: Profile, exchange: Exchange) -> None:
        self.exchange = exchange
        self._profile = profile
        self._turn = exchange.request.turn
        self._kept = self._turn.conversation.state(Kept)
        self._own: list[Change] = []
        """The changes that are for this request alone."""
        self._prompt = exchange.request.prompt

    def run(self) -> tuple[Prompt, Mapping[str, Any]]:
        profile, conversation, before = self._profile, self._turn.conversation, self._kept.edits
        self._kept.opening = self._kept.opening or _opening(self._prompt)
        self._prompt = self._with(before, [])
        watch = conversation.state(CacheWatch)
        watch.catch_up(profile.routes, self._prompt, self._kept)
        request = None
        for implementation in profile.configuration.implementations(HOOK):
            if implementation.plugin_name in self._turn.state(Requests).refused:
                continue
            if request is None or request.prompt is not self._prompt:
                cache = watch.state(profile.routes, self._prompt, placed=conversation.state(Standing).placed_markers)
                request = evolve(self.exchange.request, prompt=self._prompt, cache=cache)
            function = profile.calls.bind(implementation, request=request)
            call = profile.calls.contain(implementation.plugin_name, HOOK, function)
            if call.value is not None:
                call = self._take(checked(call, (EditPrompt, EditRequest)), request)
                profile.calls.conclude(call, HOOK, self._turn)
        if self._kept.edits is not before:
            self._kept.used_at = now()  # so that other processes take the edits up
            save(profile, conversation, self.exchange.session_id)
        self.exchange.changes = [*_lasting(profile, self._kept.edits), *self._own]
        return finish(self._prompt, self._own)

    def _take(self, call: Call, request: ModelRequest) -> Call:
        """Apply a feature's edit, or put the reason why not in place of its decision."""
        feature, effect = call.feature, call.value.effect
        if effect is None or not self._profile.calls.is_live(feature):
            return call
        if isinstance(effect, EditRequest):
            self._own.append(Change(feature, effect))
            return call
        refused = self._profile.routes.about(request.route).refused
        if any(now() - refused.get(Change(feature, edit).kind, 0) < REFUSAL_SECONDS for edit in effect.edits):
            return _withheld(call, "route_refused_edit")
        own = [Change(feature, edit) for edit in effect.edits if not isinstance(edit, Lasting)]
        try:
            lasting, prompt = self._kept.edits, self._prompt
            if len(own) < len(effect.edits):
                lasting = self._kept.with_edits(feature, (edit for edit in effect.edits if isinstance(edit, Lasting)))
                prompt = self._with(lasting, [*self._own, *own])
            else:
                prompt = edited(prompt, effect.edits)
        except Exception as error:
            return call._replace(value=failure(feature, HOOK, error), failed=True)
        changed_at = prompt.first_difference(self._prompt)
        if changed_at < prompt.bound_until:
            return _withheld(call, "thinking_bound")
        if changed_at < request.cache.sent:
            self.exchange.editors.append(feature)
        if new := {key for key, edit in lasting.items() if self._kept.edits.get(key) is not edit}:
            self._turn.conversation.state(Standing).untried |= new
            self._kept.adopt(lasting)
        self._prompt = prompt
        self._own += own
        return call

    def _with(self, lasting: Mapping[Key, Lasting], own: list[Change]) -> Prompt:
        """Always from the plain prompt, so that a request is made the same way now as when it is resent."""
        changes = (*_lasting(self._profile, lasting), *own)
        edits = [change.edit for change in changes if not isinstance(change.edit, EditRequest)]
        return edited(self.exchange.request.prompt, edits) if edits else self.exchange.request.prompt


def _lasting(profile: Profile, edits: Mapping[Key, Lasting]) -> list[Change]:
    """Those of features that are on: a brief or an anchor is of no use without the feature behind it."""
    editors = (implementation.plugin_name for implementation in profile.configuration.implementations(HOOK))
    live = set(filter(profile.calls.is_live, editors))
    return [Change(key[0], edit, key) for key, edit in edits.items() if key[0] in live]


def _withheld(call: Call, reason: str) -> Call:
    return call._replace(value=Decision("withheld", reason, detail=call.value.detail))


def _restore(profile: Profile, conversation: Conversation, session_id: str, plain: Prompt, agent: object) -> None:
    """From the conversation's own record, or from the one that it continues: by compaction, a branch or a caller."""
    kept, store = conversation.state(Kept), profile.lasting
    if store.refresh(kept, session_id=session_id) or kept.used_at or not plain.steps:
        return
    if not store.refresh(kept, session_id=hermes.parent_session(agent, session_id)):
        store.refresh(kept, opening=_opening(plain))


def _opening(plain: Prompt) -> str:
    """A digest of the system prompt, the first message and the first answer, once there is one."""
    if not plain.steps:
        return ""
    first = (block for block in plain.blocks if block.step <= 1 and block.kind in ("system", "user", "reply", "call"))
    parts = [(block.key, block.original) for block in first if block.step == 0 or block.kind != "user"]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
