"""Binds trimming, screening, the governor and tool shaping to the kernel's hooks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from hermes_switchyard import (
    Advise,
    Block,
    Check,
    Decision,
    EditPrompt,
    EditRequest,
    Feature,
    Figure,
    ModelRequest,
    OptIn,
    Replace,
    Screen,
    Tool,
    ToolCall,
    ToolResult,
    Turn,
    VerificationPassed,
    hookimpl,
    only_if,
)

from ._hermes import INTERNALS
from .reasons import REASONS
from .settings import ENGINE, ContextKit, Settings, engine_chosen, governs, stores

feature = Feature(
    summary="Spends fewer tokens on old tool results, logs and greetings, and screens web results.",
    settings=Settings,
    internals=INTERNALS,
    reasons=REASONS,
    opt_ins=[
        OptIn(
            "repeated_output_compaction",
            "Cut routine lines from build, install and test logs.",
            title="trimming",
            offer="recommended",
        ),
        OptIn(
            "retrieved_screen_enabled",
            "Flag instructions to the agent in web and search results.",
            title="screening",
            offer="recommended",
        ),
        OptIn(
            "context_governor",
            "At compaction, set old tool results aside instead of summarising the conversation.",
            sends="At compaction: 1,200 characters of your request and of up to 48 tool results, and 200 of each call.",
            hermes_config={"context.engine": ENGINE},
            title="context governor",
        ),
        OptIn("tool_shaping", "Leave tool schemas out of an opening greeting.", title="light greetings"),
    ],
)


@hookimpl
@only_if("repeated_output_compaction", "retrieved_screen_enabled")
def edit_tool_result(kit: ContextKit, result: ToolResult) -> Decision[Replace | Advise] | None:
    if kit.settings.repeated_output_compaction and result.call.name == "terminal":
        from .trimming.results import trim_result

        return trim_result(kit, result)
    if kit.settings.retrieved_screen_enabled:
        from .screening import screen_result

        return screen_result(result)
    return None


@hookimpl
@only_if("retrieved_screen_enabled")
def services() -> Mapping[type, object]:
    from .screening import PatternScreen

    return {Screen: PatternScreen()}


@hookimpl
def before_request(kit: ContextKit, request: ModelRequest) -> Decision[EditPrompt | EditRequest] | None:
    from .shaping import shape
    from .working_set.requests import decide

    return (kit.settings.tool_shaping and shape(request)) or decide(kit, request)


@hookimpl
@only_if("context_working_set")
def before_tool(call: ToolCall) -> Decision[Block] | None:
    from .working_set.writes import check

    return check(call)


@hookimpl
def after_tool(kit: ContextKit, result: ToolResult) -> None:
    if engine_chosen(kit) and result.failed:
        from .governor.leases import Leases

        result.call.turn.conversation.state(Leases).grant(result.call.id)


@hookimpl
def on_event(kit: ContextKit, event: object) -> None:
    if isinstance(event, VerificationPassed) and governs(kit):
        from .governor.leases import Leases

        event.conversation.state(Leases).release_all()


@hookimpl
def after_turn(kit: ContextKit, turn: Turn) -> None:
    if stores(kit):
        from .evidence import store_of

        store_of(kit).settle()  # a one-shot run is about to exit
        store_of(kit).hold(turn.history)


@hookimpl
def tools() -> Iterable[Tool]:
    from .tools import CURATE, REHYDRATE

    return REHYDRATE, CURATE


@hookimpl
def extend_hermes(kit: ContextKit, ctx: Any) -> None:
    if engine_chosen(kit):  # Hermes has one slot, which another plugin's engine may want
        from .governor.engine import new_engine

        ctx.register_context_engine(new_engine(kit))


@hookimpl
def warm_up(kit: ContextKit) -> None:
    if kit.settings.context_working_set:
        from .working_set import requests, writes  # noqa: F401
    if kit.settings.repeated_output_compaction:
        from .trimming import results  # noqa: F401
    if kit.settings.retrieved_screen_enabled:
        from .screening import PatternScreen

        PatternScreen().findings("Compiles the system's patterns.")


@hookimpl
def status(kit: ContextKit) -> Iterable[Check]:
    if engine_chosen(kit):
        yield Check("context engine", True, f"{ENGINE}, ranking by {kit.settings.context_ranking}")


@hookimpl
def report(totals: Mapping[str, float]) -> Iterable[Figure]:
    labels = {
        "blocks_set_aside": "Old results and arguments set aside",
        "writes_sent_back": "Writes sent back",
        "trimmed_chars": "Characters cut from logs",
        "results_anchored": "Tool results set aside at compaction",
        "rehydrations": "Originals asked for again",
        "results_flagged": "Web results flagged",
        "greetings_shaped": "Greetings sent without tools",
    }
    return [Figure(label, totals[amount]) for amount, label in labels.items() if amount in totals]
