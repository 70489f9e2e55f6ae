"""Adaptive reasoning effort: easy turns go out below the user's `/reasoning` level."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from hermes_switchyard import (
    AddContext,
    Command,
    Conversation,
    Decision,
    EditPrompt,
    Embedder,
    Feature,
    Figure,
    Inquiry,
    Kit,
    ModelRequest,
    ModelResponse,
    MultilingualEmbedder,
    ToolResult,
    Turn,
    hookimpl,
    only_if,
)

from ._hermes import INTERNALS
from .reasons import REASONS
from .settings import Settings

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

_LEVEL = "(?:minimal|low|medium|high|xhigh|max|ultra)"

feature = Feature(
    summary="Sends easy turns at a lower reasoning level, when that costs less.",
    settings=Settings,
    internals=INTERNALS,
    reasons=REASONS,
    sends="Up to 1,200 characters of the current message, when the device is unsure.",
    line_pattern=rf"Reasoning: (?:{_LEVEL}(?:→{_LEVEL})* ·|kept at {_LEVEL} —|not adapted —) .{{1,80}}",
)

when_enabled = only_if("adaptive_reasoning_effort")


@hookimpl
@when_enabled
def warm_up(kit: Kit[Settings]) -> None:
    from hermes_switchyard.shell import parse

    from .heads import Head, fit_of
    from .judge import judge

    for module in (".requests", ".responses"):
        import_module(module, __package__)
    judge(Head(), "hello")
    parse("true")  # loads the grammar and the table of programs
    for name, service in (("semantic", Embedder), ("multilingual", MultilingualEmbedder)):
        if kit.service(service):
            fit_of(name)


@hookimpl
@when_enabled
def decide_turn(kit: Kit[Settings], turn: Turn) -> Decision[AddContext] | Inquiry | None:
    from .turns import begin

    return begin(kit, turn)


@hookimpl
@when_enabled
def before_request(kit: Kit[Settings], request: ModelRequest) -> Decision[EditPrompt] | None:
    from .requests import adapt

    return adapt(kit, request)


@hookimpl
@when_enabled
def edit_rejected(kit: Kit[Settings], request: ModelRequest, edit: object) -> None:
    from .responses import remember_refusal

    remember_refusal(kit, request, edit)


@hookimpl
@when_enabled
def after_response(kit: Kit[Settings], response: ModelResponse) -> Decision[None] | None:
    from .responses import account

    return account(kit, response)


@hookimpl
@when_enabled
def after_tool(result: ToolResult) -> None:
    from .state import TurnState

    call = result.call
    # A script deals with its own calls' failures.
    call.turn.caller.state(TurnState).progress.note(call, failed=result.failed and call.turn.caller is call.turn)


@hookimpl
@when_enabled
def after_turn(kit: Kit[Settings], turn: Turn) -> None:
    from .responses import learn_thinking

    learn_thinking(kit, turn)


@hookimpl
def slash(kit: Kit[Settings], words: list[str], conversation: Conversation | None, may_change_settings: bool) -> str:
    from .slash import answer

    return answer(kit, words, conversation, may_change_settings)


@hookimpl
def report(totals: Mapping[str, float]) -> Iterator[Figure]:
    if "cache_missed_tokens" in totals:
        yield Figure("Cached tokens missed by changing level", totals["cache_missed_tokens"], "tokens")


@hookimpl
def commands(kit: Kit[Settings]) -> Iterator[Command]:
    def run(options: Namespace) -> int:
        from . import evaluation

        return evaluation.run(kit, options)

    yield Command("eval effort", "Score the device's judgement of effort on labelled turns", run, _eval_arguments)


def _eval_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", help="JSONL with `text`, `label` (low, medium or keep) and optionally `previous`")
    parser.add_argument("--by", metavar="FIELD", help="also report each value of this field")
    parser.add_argument("--lexical", action="store_true", help="score without the embedder")
    parser.add_argument("--json", action="store_true", help="print JSON")
