"""A finished tool call, reduced to what supervision needs."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import frozen

from hermes_switchyard import ToolCall, ToolKind, ToolResult

_WINDOW = 20_000  # characters read from each end of a result
_MAX_DEPTH = 8
_SEARCHES = r"(?:git )?[efr]?grep|rg|ag|find|fd|locate"
_LOOKS = re.compile(
    rf"(?:{_SEARCHES}|ls|cat|head|tail|wc|pwd|which|stat|file|tree|du|df|ps|echo|date|diff|jq|sort|sed -n"
    r"|git (?:status|log|diff|show|branch|blame))\b"
)
_SEARCH = re.compile(rf"(?:{_SEARCHES})\b")
_WAITS = re.compile(r"\b(?:sleep|wait|watch|poll|until)\b")
_PENDING = re.compile(
    r"(?i)\b(?:pending|queued|in[ _]progress|still running|not (?:yet )?ready|starting up|ContainerCreating"
    r"|try again later|retry[ -]after|no response)\b"
)
# Faults that no amount of waiting cures.
_LASTING = re.compile(
    r"\b(?:Syntax|Indentation|Name|Type|Import|ModuleNotFound|Reference)Error\b|command not found"
    r"|\b[1-9]\d* (?:failing|failed)\b|^No process with"
)
_LEADING = re.compile(r"(?:cd \S+ *(?:&&|;) *|\w+=\S* +)*")
_PLUMBING = re.compile(r" \|(?!\|)| \d?>")
_WRITES_FILE = re.compile(r"(?<![\d&])>+ *(?!/dev/null|&)")


@frozen
class Step:
    tool: str
    kind: ToolKind
    action: int
    """Equal for calls with the same tool and arguments."""
    command: str
    """A shell command without its leading `cd` and variables; for other tools, their text arguments."""
    output: str
    exit_code: object
    failed: bool
    in_background: bool

    @property
    def core(self) -> str:
        """The command without its pipes and redirections."""
        return _PLUMBING.split(self.command, maxsplit=1)[0] if self.tool == "terminal" else self.command

    @property
    def only_looks(self) -> bool:
        if self.tool != "terminal":
            return self.kind == "read" or self.tool in ("todo", "todo_list")
        return bool(_LOOKS.match(self.command)) and not _WRITES_FILE.search(self.command)

    @property
    def searches(self) -> bool:
        return bool(_SEARCH.match(self.command)) if self.tool == "terminal" else "search" in self.tool

    @property
    def waits(self) -> bool:
        """Time is meant to pass, so the same answer twice is no sign of a loop."""
        if self.kind == "write" or self.searches or (self.failed and _LASTING.search(self.output[-300:])):
            return False
        asked = self.kind != "read" and _WAITS.search(f"{self.tool} {self.command}".replace("_", " "))
        return bool(asked or self.tool.startswith("process") or _PENDING.search(self.output[-300:]))


def action_of(call: ToolCall) -> int:
    """Spacing does not make a shell command new, though it can make an edit new."""
    args = dict(call.args)
    if call.name == "terminal":
        args["command"] = " ".join(str(args.get("command", "")).split())
    return hash((call.name, json.dumps(args, sort_keys=True, default=str)))


def step_of(result: ToolResult) -> Step:
    call, data = result.call, result.data
    if call.name == "terminal":
        command = str(call.args.get("command", ""))[:_WINDOW].strip()
        command = _LEADING.sub("", command, count=1)
        texts = [str(data[key]) for key in ("output", "error") if data.get(key)]
    else:
        command = " ".join(_texts(call.args))[:_WINDOW]
        echoed = set(_texts(call.args))  # results often repeat the query, which is no news
        texts = [text for text in _texts(data) if text not in echoed]
    output = "\n".join(texts) if data else result.text
    if len(output) > 2 * _WINDOW:  # far from the ends, which are all that is ever sent
        output = f"{output[:_WINDOW]}\n{output[-_WINDOW:]}"
    found_nothing = data.get("exit_code") == 1 and not output and _SEARCH.match(command)
    failed = result.failed and not found_nothing
    in_background = bool(call.args.get("background"))
    return Step(call.name, call.kind, action_of(call), command, output, data.get("exit_code"), failed, in_background)


def _texts(value: Any, depth: int = 0) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list) and depth < _MAX_DEPTH:
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item, depth + 1)
