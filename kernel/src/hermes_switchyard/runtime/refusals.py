"""After an edited request fails: tell a refusal from an outage, and find the one edit to drop.

A status proves nothing, since providers refuse with 404 and 500 too. So the request is sent again with less of ours in
it until one is answered. Failed requests are not billed.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import define, evolve

from ..contract.clock import now
from ..contract.decisions import Decision
from ..contract.events import Turn
from ..prompt import EditPrompt, EditRequest, MarkEffort, Route, SetEffort
from .exchange import Change, Exchange, compose
from .lasting import Kept
from .profile import Profile
from .shaping import HOOK, REFUSAL_SECONDS, Requests, Standing, read, save

_INVALID = frozenset({400, 422})
_OUTAGE = frozenset({401, 402, 408, 429, 502, 503, 504, 529})


@define
class Recovery:
    """The omissions still to try for a turn's failed request. The first is the one in flight."""

    omissions: list[list[Change]] | None = None
    status: int = 0


def failed(turn: Turn, status: int | None) -> bool:
    """Whether to send the request again. `status` is `None` if no provider answered, and 0 for an error in a stream."""
    recovery, exchange = turn.state(Recovery), turn.state(Requests).latest
    if status is None or exchange is None:
        recovery.omissions = None
    elif recovery.omissions is None:
        recovery.status = status
        recovery.omissions = _plan(exchange, turn.conversation.state(Standing), status) or None
    elif _is_about_the_request(recovery.status) and not _is_about_the_request(status):
        recovery.omissions = None  # an outage has come between, and Hermes will retry
    else:
        recovery.omissions = recovery.omissions[1:] or None
    return recovery.omissions is not None


def retried(turn: Turn, route: Route, body: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """The body of the next try, if a failed request is being sent again."""
    recovery, exchange = turn.state(Recovery), turn.state(Requests).latest
    if not (recovery.omissions and exchange and exchange.request.route == route):
        recovery.omissions = None
        return None
    turn.sent, sent = compose(read(body, route), _without(exchange, recovery.omissions[0]))
    return sent


def succeeded(profile: Profile, turn: Turn) -> None:
    recovery, requests = turn.state(Recovery), turn.state(Requests)
    omitted, recovery.omissions = (recovery.omissions or [[]])[0], None
    if not (omitted and (exchange := requests.latest)):
        return
    exchange.changes = _without(exchange, omitted)
    if exchange.session_id and (keys := {change.key for change in omitted if change.key}):
        kept = turn.conversation.state(Kept)
        kept.adopt({key: edit for key, edit in kept.edits.items() if key not in keys})
        save(profile, turn.conversation, exchange.session_id)
    features = dict.fromkeys(change.feature for change in omitted)
    for feature in features:
        requests.refused.add(feature)
        turn.lines.pop(feature, None)  # it would claim a change that was not made
        profile.record(feature, HOOK, Decision("reverted", "edit_rejected", detail={"status": recovery.status}), turn)
    if len(features) == 1 and _is_sure(profile, exchange.request.route, omitted[0].feature, recovery.status):
        _remember(profile, exchange, omitted)


def _is_about_the_request(status: int) -> bool:
    return 400 <= status < 500 and status not in _OUTAGE


def _plan(exchange: Exchange, standing: Standing, status: int) -> list[list[Change]]:
    new = [change for change in exchange.changes if standing.is_new(change)]
    # Older edits are suspected only if the provider says that the request is at fault, or may never have seen them.
    unproven = standing.route != exchange.request.route and status not in _OUTAGE
    suspects = [new, exchange.changes] if unproven or _is_about_the_request(status) else [new]
    plan: list[list[Change]] = []
    for changes in filter(None, suspects):
        features = [] if status in _OUTAGE else dict.fromkeys(change.feature for change in reversed(changes))
        singly = ([change for change in changes if change.feature == feature] for feature in features)
        for omission in (*singly, changes):
            if omission not in plan:
                plan.append(omission)
    if plan and not (new and status in _INVALID):
        plan.insert(0, [])  # unchanged first, so that a passing fault is not blamed on an edit
    return plan


def _without(exchange: Exchange, omitted: list[Change]) -> list[Change]:
    left_out = set(map(id, omitted))
    return [change for change in exchange.changes if id(change) not in left_out]


def _is_sure(profile: Profile, route: Route, feature: str, status: int) -> bool:
    """An outage can end just as an edit is dropped, so it takes two such endings to blame the edit."""
    if status not in _OUTAGE:
        return True
    suspicion = f"{feature} suspected"
    repeated = now() - profile.routes.about(route).refused.get(suspicion, 0) < REFUSAL_SECONDS
    _note(profile, route, {suspicion})
    return repeated


def _remember(profile: Profile, exchange: Exchange, omitted: list[Change]) -> None:
    feature, edits = omitted[0].feature, [change.edit for change in omitted]
    # One value can be refused and another taken, so those edits are for their feature to learn about.
    by_kind = {change.kind for change in omitted if not isinstance(change.edit, EditRequest | SetEffort | MarkEffort)}
    _note(profile, exchange.request.route, by_kind)
    of_prompt = [edit for edit in edits if not isinstance(edit, EditRequest)]
    edit = EditPrompt(of_prompt) if of_prompt else edits[0]
    for listener, hear in profile.calls.bound("edit_rejected", request=exchange.request, edit=edit):
        if listener == feature:
            profile.calls.contain(feature, "edit_rejected", hear)


def _note(profile: Profile, route: Route, kinds: set[str]) -> None:
    noted = dict.fromkeys(kinds, now())
    profile.routes.learn(route, lambda facts: evolve(facts, refused={**facts.refused, **noted}))
