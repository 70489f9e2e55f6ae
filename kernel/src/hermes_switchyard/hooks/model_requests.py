"""Requests to the main model: features' edits, a provider's refusal of them, and the usage that comes back."""

from __future__ import annotations

from collections.abc import Mapping, MutableMapping
from typing import Any

import attrs

from .. import hermes
from ..contract.decisions import REMOVE, Decision, EditRequest
from ..contract.events import ModelRequest, ModelResponse, Route
from ..contract.receipt import KERNEL
from ..runtime.profile import Profile
from ..storage import dig
from . import lines
from .turns import Event, find

_REFUSED = (400, 422)


@attrs.define
class _Edits:
    """What was changed in the turn's latest edited request, until the provider has answered it."""

    request: ModelRequest | None = None
    by_feature: dict[str, EditRequest] = attrs.Factory(dict)
    refused: bool = False


def edit_request(profile: Profile, event: Event) -> dict[str, Any] | None:
    """Edits in place and returns the request too: callbacks share one copy, and the last return wins."""
    turn, body = find(profile, event), event["request"]
    changed = lines.strip(profile, body)
    edits = turn.state(_Edits)
    if not (edits.refused or hermes.is_housekeeping()):
        request = ModelRequest(turn, _route(event), event.get("original_request") or body, _number(event))
        calls = profile.calls.decide("before_request", (EditRequest,), turn, request=request)
        edits.by_feature = {call.feature: call.value.effect for call in calls if not call.failed}
        edits.request = request if edits.by_feature else None
        for edit in edits.by_feature.values():
            _apply(edit, body)
            changed = True
    return {"request": body, "source": "hermes-switchyard"} if changed else None


def execute(profile: Profile, event: Event) -> Any:
    """If the provider refuses an edited request, have Hermes retry; `edit_request` then leaves it alone."""
    edits = find(profile, event).state(_Edits)
    try:
        response = event["next_call"](event["request"])
    except Exception as error:
        status = getattr(error.__cause__ or error, "status_code", getattr(error, "status_code", None))
        if status not in _REFUSED or edits.request is None:
            raise
        if edits.refused:  # the original is refused too, so the edit was not to blame
            edits.request = None
            raise
        edits.refused = True
    else:
        if edits.refused:
            _report_refusal(profile, edits)
        edits.request = None
        return response
    # Outside the handler, or Hermes finds the refusal in the chain and gives up. `next_call` works only once.
    raise ConnectionError("the provider refused Switchyard's change; sending the request unchanged")


def observe_response(profile: Profile, event: Event) -> None:
    turn, route = find(profile, event), _route(event)
    usage = {name: count for name, count in (event.get("usage") or {}).items() if isinstance(count, int)}
    used: Decision[None] = Decision("observed", "model_usage", detail={"model": route.model}, amounts=usage)
    profile.record(KERNEL, "usage", used, turn)
    profile.calls.decide("after_response", (), turn, response=ModelResponse(turn, route, usage, _number(event)))


def _report_refusal(profile: Profile, edits: _Edits) -> None:
    if edits.request is None:
        return
    for feature, edit in edits.by_feature.items():
        edits.request.turn.lines.pop(feature, None)  # it would claim a change that was not made
        profile.record(feature, "before_request", Decision("reverted", "edit_rejected"), edits.request.turn)
        for listener, hear in profile.calls.bound("edit_rejected", request=edits.request, edit=edit):
            if listener == feature:
                profile.calls.contain(feature, "edit_rejected", hear)


def _apply(edit: EditRequest, body: MutableMapping[str, Any]) -> None:
    for (*parents, key), value in edit.changes.items():
        holder = dig(body, parents)
        if not isinstance(holder, MutableMapping) or key not in holder:
            continue
        if value is REMOVE:
            del holder[key]
        else:
            holder[key] = value


def _route(event: Mapping[str, Any]) -> Route:
    return Route(*(str(event.get(key) or "") for key in ("provider", "model", "base_url", "api_mode")))


def _number(event: Event) -> int:
    return int(event.get("api_call_count") or 1)
