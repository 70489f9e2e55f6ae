"""Binds the supervisor to Switchyard's hooks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hermes_switchyard import (
    Advise,
    Block,
    Continue,
    Decision,
    Draft,
    Feature,
    Kit,
    OptIn,
    Tool,
    ToolCall,
    ToolResult,
    Turn,
    hookimpl,
    only_if,
)

from .reasons import REASONS
from .settings import Settings
from .tools import NERVOUS_EVENT

if TYPE_CHECKING:
    from .supervision import Supervision


feature = Feature(
    summary="Stops loops, and checks claims of success.",
    settings=Settings,
    alias="nervous",
    reasons=REASONS,
    opt_ins=[
        OptIn("loop_breaker", "Tell the agent when it is going round in circles.", offer="recommended"),
        OptIn(
            "cross_tool_stuck_detection",
            "Advise the agent when several tools fail in a row.",
            title="stuck advice",
            sends="three error excerpts of 500 characters, and the kinds of tool",
        ),
        OptIn(
            "verify_completion",
            "Check a claim of success against the last test, lint or build run.",
            title="completion check",
            offer="recommended",
        ),
        OptIn(
            "background_supervision",
            "Have Jev review significant events in the background.",
            title="background review",
            needs_jev=True,
            sends="1,200 characters of the message, error excerpts, kinds of tool, and events the agent reports",
        ),
    ],
)

_ADVISING = ("loop_breaker", "cross_tool_stuck_detection", "background_supervision")


def _supervision(turn: Turn) -> Supervision:
    from .supervision import Supervision

    return turn.state(Supervision)


@hookimpl
@only_if(*_ADVISING, "verify_completion")
def warm_up() -> None:
    from hermes_switchyard.shell import parse

    from . import supervision  # noqa: F401

    parse("true")  # loads the grammar and the table of programs


@hookimpl
@only_if("background_supervision")
def decide_turn(kit: Kit[Settings], turn: Turn) -> None:
    _supervision(turn).watch.admit(kit, turn)


@hookimpl
@only_if("loop_breaker")
def before_tool(call: ToolCall) -> Decision[Block] | None:
    return _supervision(call.turn).check(call)


@hookimpl
@only_if(*_ADVISING, "verify_completion")
def after_tool(kit: Kit[Settings], result: ToolResult) -> None:
    _supervision(result.call.turn).observe(kit, result)


@hookimpl
@only_if(*_ADVISING)
def edit_tool_result(result: ToolResult) -> Decision[Advise] | None:
    return _supervision(result.call.turn).take_advice()


@hookimpl
@only_if("verify_completion")
def before_finish(draft: Draft) -> Decision[Continue] | None:
    from .completion import Checks

    return draft.turn.conversation.state(Checks).review(draft)


@hookimpl
@only_if("background_supervision")
def after_turn(kit: Kit[Settings], turn: Turn) -> None:
    _supervision(turn).watch.close(kit, turn)


@hookimpl
@only_if("background_supervision")
def tools() -> list[Tool]:
    return [NERVOUS_EVENT]
