"""The decision about each request to the main model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from attrs import define

from hermes_switchyard import Decision, ModelRequest, Turn
from hermes_switchyard.prompt import EditPrompt, Lasting, Prompt, ToolSpec, edited

from . import _hermes, choice, delivery
from .everyday import Everyday
from .likely.finder import Finder
from .settings import PrefixKit


@define
class _Deferred:
    """A conversation's deferred tools, as of the definitions that it was last sent."""

    beside: str = ""
    tools: Mapping[str, ToolSpec] | None = None


def decide(kit: PrefixKit, request: ModelRequest) -> Decision[EditPrompt] | None:
    turn, prompt = request.turn, request.prompt
    if earlier := kit.edits(turn.conversation):
        reason, edits = "prefix_changed", choice.renewed(kit, request, earlier)
    elif not prompt.steps:
        reason, edits = "first_request", choice.opening(kit, turn, prompt)
        if (everyday := kit.shared(Everyday)).is_due:
            kit.background(everyday.revise)
    else:  # it began without us
        return None
    if not (earlier or edits):
        return None
    short = edited(prompt, edits) if edits else prompt
    if request.number == 1:
        why, (attached, appended) = "tool_likely", attach_ahead(kit, turn, short, _deferred(turn, short))
    else:
        why, (attached, appended) = "call_failed", _attach_after_failures(turn, short)
    detail = {"manuals": attached} if attached else {}
    amounts = {"manuals_attached": len(attached)} if attached else {}
    if edits:
        return Decision("shortened", reason, EditPrompt([*edits, *appended]), sizes(short) | detail, amounts)
    return Decision("attached", why, EditPrompt(appended), detail, amounts) if attached else None


def sizes(prompt: Prompt) -> dict[str, int]:
    before, after = (sum(block.chars for block in own.blocks[: own.history_start]) for own in (prompt.plain, prompt))
    return {"chars_before": before, "chars_after": after, "briefs": len(choice.briefed(prompt))}


def attach_ahead(
    kit: PrefixKit, turn: Turn, prompt: Prompt, deferred: Mapping[str, ToolSpec], *, wait: bool = False
) -> tuple[list[str], Sequence[Lasting]]:
    message = next((block for block in reversed(prompt.blocks) if block.kind == "user"), None)
    if not (turn.prose and message and message.step == prompt.steps and (deferred or choice.briefed(prompt))):
        return [], []
    likely = kit.shared(Finder).likely(turn.prose, [*prompt.plain.tools, *deferred.values()], wait=wait)
    manuals = delivery.ahead(prompt, likely, deferred)
    return [manual.tool for manual in manuals], [delivery.after_message(message, manuals)] if manuals else []


def _attach_after_failures(turn: Turn, prompt: Prompt) -> tuple[list[str], Sequence[Lasting]]:
    pending = turn.state(delivery.Pending)
    failed, pending.failed = pending.failed, set()
    pending.release()
    edits = delivery.after_failures(prompt, failed) if failed else {}
    return list(edits), list(edits.values())


def _deferred(turn: Turn, prompt: Prompt) -> Mapping[str, ToolSpec]:
    declared = {tool.name: tool for tool in prompt.plain.tools}
    if "tool_call" not in declared or "tool_search" not in declared:
        return {}
    known, catalog = turn.conversation.state(_Deferred), declared["tool_search"].description
    if known.tools is None or known.beside != catalog:
        known.beside = catalog
        known.tools = {tool.name: tool for tool in _hermes.all_tools(turn.agent) if tool.name not in declared}
    return known.tools
