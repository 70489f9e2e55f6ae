"""Binds briefs, the short skill index and manuals to the kernel's hooks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from hermes_switchyard import Decision, Feature, Figure, Hold, ModelRequest, ToolCall, ToolResult, hookimpl

from ._hermes import INTERNALS
from .settings import PrefixKit, Settings

if TYPE_CHECKING:
    from hermes_switchyard.prompt import EditPrompt

feature = Feature(
    summary="Sends rare tools and unused skills in brief, and a tool's manual when it is needed.",
    settings=Settings,
    internals=INTERNALS,
)


@hookimpl
def before_request(kit: PrefixKit, request: ModelRequest) -> Decision[EditPrompt] | None:
    from .requests import decide

    return decide(kit, request)


@hookimpl
def hold_tool(call: ToolCall) -> Decision[Hold] | None:
    from .delivery import hold

    return hold(call)


@hookimpl
def after_tool(result: ToolResult) -> None:
    if result.failed and result.status != "blocked":
        from .delivery import Pending

        result.call.turn.state(Pending).failed.add(result.call.name)


@hookimpl
def warm_up(kit: PrefixKit) -> None:
    from . import requests  # noqa: F401
    from .everyday import Everyday
    from .likely.weights import fitted

    kit.shared(Everyday).revise()
    fitted()


@hookimpl
def report(totals: Mapping[str, float]) -> Iterable[Figure]:
    labels = {"manuals_attached": "Tool manuals attached", "calls_held": "Calls sent back for a manual"}
    return [Figure(label, totals[amount]) for amount, label in labels.items() if amount in totals]
