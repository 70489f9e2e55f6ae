"""Whether a recorded reply relies on text that a request had out of view.

It compares the recording with the request as it was sent, and takes no feature's word for what was kept.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from hermes_switchyard.prompt import Prompt

from .recordings import Step, Use
from .transcripts import arguments_of

_SHORTEST_LINE = 4
# A path, a name in code, an id or a long number: what a model copies, and could not guess.
_DETAIL = re.compile(r"[A-Za-z0-9_][\w./-]{6,}[A-Za-z0-9]", re.ASCII)
_NOT_A_WORD = re.compile(r"[\d_./]|[a-z][A-Z]")
_DECODER = json.JSONDecoder()


class Needs(NamedTuple):
    edits: int = 0
    hidden_edits: int = 0
    for_edits: Sequence[Use] = ()
    """The calls that would bring back the text of the hidden edits."""
    for_details: Sequence[Use] = ()
    """Those that would bring back the other hidden details that the reply uses."""


class _Source(NamedTuple):
    use: Use
    """The call that gives the text again."""
    key: str
    kind: Literal["call", "result"]
    recorded: str
    """What its block holds if nothing has changed it."""
    text: str
    """The same, as a model reads it."""


class Sight:
    """For one conversation."""

    def __init__(self) -> None:
        self._sources: list[_Source] = []
        self._readable: dict[str, str] = {}
        self._lost: dict[tuple[str, str], frozenset[str]] = {}

    def saw(self, call_id: str, use: Use) -> None:
        """The recording's model saw this call and all of its result."""
        written = _strings(use.arguments)
        again = Use("read_file", {"path": use.arguments.get("path", "")}, json.dumps({"content": written}))
        self._sources.append(_Source(again, call_id, "call", arguments_of(use), written))
        self._sources.append(_Source(use, call_id, "result", use.result, self._read(use.result)))

    def needs(self, step: Step, prompt: Prompt) -> Needs:
        edits = [lines for use in step.uses if (lines := self._edited_lines(use))]
        changed = self._changed(prompt)
        if not changed:
            return Needs(len(edits))
        hidden = [found for lines in edits if (found := self._holders(lines, changed, prompt))]
        for_edits = {id(use): use for found in hidden for use in found}
        for_details = [] if hidden else self._holders(self._lost_details(step, changed), changed, prompt)
        return Needs(len(edits), len(hidden), list(for_edits.values()), for_details)

    def _edited_lines(self, use: Use) -> list[str]:
        """The existing text that an edit has to know."""
        arguments = use.arguments
        if use.tool == "patch" and isinstance(arguments.get("patch"), str):
            return _lines("\n".join(line[1:] for line in arguments["patch"].split("\n") if line[:1] in (" ", "-")))
        if use.tool == "patch":
            return _lines(str(arguments.get("old_string") or ""))
        if use.tool != "write_file":
            return []
        earlier = [source.text for source in self._sources if source.use.arguments.get("path") == arguments.get("path")]
        return [line for line in _lines(str(arguments.get("content") or "")) if any(line in text for text in earlier)]

    def _changed(self, prompt: Prompt) -> list[tuple[_Source, str]]:
        """The sources that the request does not have as recorded, newest first, each with what it has instead."""
        blocks = {(block.call_id, block.kind): block.text for block in prompt.blocks if block.tool}
        sent = ((source, blocks.get((source.key, source.kind), "")) for source in reversed(self._sources))
        return [(source, text) for source, text in sent if text != source.recorded]

    def _holders(self, pieces: Sequence[str], changed: Sequence[tuple[_Source, str]], prompt: Prompt) -> list[Use]:
        """The calls whose text has the pieces that are out of view."""
        holders: list[_Source] = []
        for piece in pieces:
            if any(piece in source.text for source in holders):
                continue
            holder = next((source for source, _ in changed if piece in source.text), None)
            if holder and not any(piece in self._read(block.text) for block in reversed(prompt.blocks)):
                holders.append(holder)
        return [source.use for source in holders]

    def _lost_details(self, step: Step, changed: Sequence[tuple[_Source, str]]) -> list[str]:
        used = _details("\n".join([step.reply, *(_strings(use.arguments) for use in step.uses)]))
        found: set[str] = set()
        for source, sent in changed:
            lost = self._lost.get((source.text, sent))
            if lost is None:
                lost = self._lost[source.text, sent] = _details(source.text) - _details(self._read(sent))
            found |= lost & used
        return sorted(found)

    def _read(self, text: str) -> str:
        """As a model reads it: a JSON object's strings without their escapes."""
        if text not in self._readable:
            try:
                value, end = _DECODER.raw_decode(text)
                self._readable[text] = _strings(value) + text[end:]
            except (RecursionError, ValueError):
                self._readable[text] = text
        return self._readable[text]


def _lines(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if len(line) >= _SHORTEST_LINE]


def _details(text: str) -> frozenset[str]:
    return frozenset(filter(_NOT_A_WORD.search, set(_DETAIL.findall(text))))


def _strings(value: Any) -> str:
    return "\n".join(_leaves(value))


def _leaves(value: Any) -> Iterator[str]:
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            pending += reversed([part for pair in item.items() for part in pair])
        elif isinstance(item, list):
            pending += reversed(item)
        else:
            yield str(item)
