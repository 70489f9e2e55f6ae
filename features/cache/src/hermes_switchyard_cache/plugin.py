"""Marks the provider's prompt cache where, and for as long as, it pays. Names the cause of each miss."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from hermes_switchyard import Decision, EditPrompt, Feature, Figure, Kit, ModelRequest, ModelResponse, Turn, hookimpl

from ._hermes import INTERNALS
from .marking import Marked, mark
from .pace import Paces
from .settings import Settings

feature = Feature(
    "Keeps the provider's prompt cache warm between conversations and across pauses.", Settings, internals=INTERNALS
)


@hookimpl(trylast=True)  # markers belong on the request as every other feature has left it
def before_request(kit: Kit[Settings], request: ModelRequest) -> Decision[EditPrompt] | None:
    return mark(kit, request)


@hookimpl
def after_response(response: ModelResponse) -> Decision[None] | None:
    if response.miss is None:
        return None
    detail = {"model": response.route.model, "features": list(response.miss.features)}
    return Decision("missed", response.miss.cause, detail=detail, amounts={"missed_tokens": response.miss.tokens})


@hookimpl
def after_turn(kit: Kit[Settings], turn: Turn) -> None:
    if turn.state(Marked).life_is_chosen is not None:
        kit.shared(Paces).save()


@hookimpl
def report(totals: Mapping[str, float]) -> Iterator[Figure]:
    if "missed_tokens" in totals:
        yield Figure("Tokens that missed the cache", totals["missed_tokens"], "tokens")
