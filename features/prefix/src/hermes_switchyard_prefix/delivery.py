"""Getting a manual to the model once: ahead of a call, in place of one that was held, or after one that failed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from attrs import Factory, define

from hermes_switchyard import Decision, Hold, ToolCall
from hermes_switchyard.prompt import AppendTo, Block, Prompt, ToolSpec

from .choice import briefed
from .effects import changes_nothing
from .manuals import Manual, joined, with_family

_AHEAD_CHARS = 12_000
_AHEAD = "[Switchyard: tool documentation that may be needed here. It is not part of the user's message.]"
_AFTER_FAILURE = "[Switchyard: this tool's full documentation follows.]"
_HELD = (
    "Not run yet, and nothing is wrong: you had seen only a summary of {tool}. Its manual is {where}. "
    "Check your call against it, then make the call again."
)


@define
class Pending:
    """What happened to a turn's calls since its last request."""

    failed: set[str] = Factory(set)
    carriers: dict[tuple[Prompt, str], ToolCall] = Factory(dict)
    """For a request and a tool, the held call that carries the manual. Calls made together share one."""

    def release(self) -> None:
        self.carriers.clear()


def hold(call: ToolCall) -> Decision[Hold] | None:
    prompt = call.turn.sent
    tools = briefed(prompt) if prompt else {}
    if prompt is None or call.name not in tools or changes_nothing(tools[call.name], call.args):
        return None
    own, *family = with_family(call.name, tools)
    if own.is_in(prompt):
        return None
    pending = call.turn.state(Pending)
    pending.failed.add(call.name)  # if Hermes or a plugin cuts the manual from the result, the next request adds it
    carriers = pending.carriers
    manuals = []
    if carriers.setdefault((prompt, call.name), call) is call:
        absent = _absent(family, prompt)
        manuals = [own, *(other for other in absent if carriers.setdefault((prompt, other.tool), call) is call)]
    notice = _HELD.format(tool=call.name, where="below" if manuals else "in a neighbouring result")
    message = f"{notice}\n{joined(manuals)}".rstrip()
    detail = {"tool": call.name, "manuals": [manual.tool for manual in manuals]}
    return Decision("held", "manual_needed", Hold(message), detail, {"calls_held": 1})


def ahead(prompt: Prompt, likely: Iterable[str], deferred: Mapping[str, ToolSpec]) -> list[Manual]:
    """The manuals that should follow the message, likeliest first and as far as there is room."""
    tools = briefed(prompt)
    wanted: dict[str, Manual] = {}
    for name in likely:
        manuals = with_family(name, tools) if name in tools else []
        manuals += [Manual.of_deferred(deferred[name])] if name in deferred else []
        absent = {manual.tool: manual for manual in _absent(manuals, prompt)}
        if len(joined((wanted | absent).values())) <= _AHEAD_CHARS:
            wanted |= absent
    return list(wanted.values())


def after_message(message: Block, manuals: Iterable[Manual]) -> AppendTo:
    return AppendTo(message.ref, f"\n\n{_AHEAD}\n{joined(manuals)}")


def after_failures(prompt: Prompt, failed: Iterable[str]) -> dict[str, AppendTo]:
    """As an edit, because Hermes lets no plugin change the results of some tools."""
    tools = briefed(prompt)
    results = {block.tool: block for block in prompt.of_kind("result") if block.step == prompt.steps}
    manuals = _absent((Manual.of(tools[name]) for name in sorted(failed) if name in tools and name in results), prompt)
    return {own.tool: AppendTo(results[own.tool].ref, f"\n\n{_AFTER_FAILURE}\n{own.text}") for own in manuals}


def _absent(manuals: Iterable[Manual], prompt: Prompt) -> list[Manual]:
    return [manual for manual in manuals if not manual.is_in(prompt)]
