"""Binds briefs, the short skill index and manuals to the kernel's hooks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from hermes_switchyard import Command, Decision, Feature, Figure, Hold, ModelRequest, ToolCall, ToolResult, hookimpl

from ._hermes import INTERNALS
from .settings import PrefixKit, Settings

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from hermes_switchyard.prompt import EditPrompt

feature = Feature(
    summary="Sends rare tools and unused skills in brief, and a tool's manual when it is needed.",
    settings=Settings,
    internals=INTERNALS,
    reasons={
        "first_request": "rare tools and unused skills go in brief for this conversation",
        "prefix_changed": "Hermes changed its tools or skill index",
        "tool_likely": "the message probably needs a tool that was in brief",
        "call_failed": "a call made on a brief failed",
        "manual_needed": "the call could change something, and the model had only a brief",
    },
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
def try_out(kit: PrefixKit, options: Namespace) -> Decision[None] | None:
    from .preview import show

    return show(kit, " ".join(options.message)) if options.message and not options.show_request else None


@hookimpl
def commands(kit: PrefixKit) -> Iterable[Command]:
    def run(options: Namespace) -> int:
        from . import comparison

        return comparison.run(kit, options)

    yield Command("eval prefix", "Compare your model's choice of tool, brief against whole", run, _eval_arguments)


def _eval_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("request", nargs="*", help="requests of your own, each in quotes, in place of the samples")
    parser.add_argument("--yes", action="store_true", help="accept the cost without being asked")
    parser.add_argument("--json", action="store_true")


@hookimpl
def report(totals: Mapping[str, float]) -> Iterable[Figure]:
    labels = {"manuals_attached": "Tool manuals attached", "calls_held": "Calls sent back for a manual"}
    return [Figure(label, totals[amount]) for amount, label in labels.items() if amount in totals]
