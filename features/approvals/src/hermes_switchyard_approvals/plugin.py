"""Binds the feature to Switchyard's hooks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hermes_switchyard import Feature, OptIn, hookimpl, only_if

from ._hermes import INTERNALS
from .settings import PROVIDER, Settings

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Iterable, Mapping

    from hermes_switchyard import AskUser, Block, Check, Decision, Figure, Kit, Review, ToolCall, ToolResult

feature = Feature(
    summary="Asks before consequential tool calls, and clears harmless ones that Hermes flags.",
    settings=Settings,
    alias="gate",
    internals=INTERNALS,
    opt_ins=[
        OptIn(
            "consequential_tool_gate",
            "Ask before a tool call that destroys data, publishes, spends or touches credentials.",
            title="approval gate",
            offer="asked",
            sends="a command or tool call that the device cannot classify, up to 4,000 characters",
        ),
        OptIn(
            "smart_approval_provider",
            "Judge the commands that Hermes flags, in place of a call to a chat model.",
            title="smart approval",
            sends="a flagged command that the device cannot classify and your approval policy, 4,000 characters each",
            hermes_config={"approvals.mode": "smart", "auxiliary.approval.provider": PROVIDER},
        ),
    ],
)


@hookimpl
@only_if("consequential_tool_gate", "smart_approval_provider")
def before_tool(kit: Kit[Settings], call: ToolCall) -> Decision[AskUser | Block] | None:
    from . import gate, work

    site = work.site_of(call)
    decision = gate.decide(kit, call, site) if kit.settings.consequential_tool_gate else None
    work.of(kit).begin(call, site)
    return decision


@hookimpl
@only_if("consequential_tool_gate", "smart_approval_provider")
def after_tool(kit: Kit[Settings], result: ToolResult) -> None:
    from . import work

    work.of(kit).finish(result)


@hookimpl
@only_if("smart_approval_provider")
def before_review(kit: Kit[Settings], review: Review) -> None:
    from . import provider

    provider.answer(kit, review)


@hookimpl
@only_if("consequential_tool_gate", "smart_approval_provider")
def warm_up(kit: Kit[Settings]) -> None:
    from .classifier import classify_command, own_rules

    classify_command("git status", own_rules(*kit.settings.rules))


@hookimpl
def add_try_options(parser: ArgumentParser) -> None:
    parser.add_argument("--command", dest="shell_command", metavar="TEXT", help="explain a command without running it")


@hookimpl
def try_out(kit: Kit[Settings], options: Namespace) -> Decision[None] | None:
    from . import reports

    return None if options.shell_command is None else reports.explain(kit, options.shell_command)


@hookimpl
def status(kit: Kit[Settings]) -> Iterable[Check]:
    from . import reports

    return reports.checks(kit)


@hookimpl
def report(totals: Mapping[str, float]) -> Iterable[Figure]:
    from . import reports

    return reports.figures(totals)
