"""`jev_context_rehydrate`: an original back, whole or by line range."""

from __future__ import annotations

import json
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, chain
from typing import Any

from hermes_switchyard import Decision, ToolCall, ToolError, Turn
from hermes_switchyard.prompt import Prompt, Route

from . import _hermes, payload
from .evidence import StoreError, evidence_id, store_of
from .settings import ContextKit

_MOST_CHARS = 98_000  # Hermes puts a result of over 100,000 in a file, and shows only its start


def rehydrate(kit: ContextKit, call: ToolCall) -> Decision[Mapping[str, Any]]:
    key = call.args["evidence_id"]
    original = _original(kit, call.turn, key)
    found: dict[str, Any] = {"evidence_id": key, "redacted": evidence_id(original) != key}
    is_whole = "start_line" not in call.args and "end_line" not in call.args and _size(original) <= _MOST_CHARS
    # A result in JSON is one line, so a range counts the lines of the text inside it.
    is_one_line = "\n" not in original[: payload.read(original).end]
    lines = (payload.read(original).body if is_one_line and not is_whole else original).splitlines(keepends=True)
    start = int(call.args.get("start_line", 1))
    end = min(int(call.args.get("end_line", len(lines))), len(lines))
    if lines and start > end:
        raise ToolError("invalid_request", f"start_line must not pass end_line, and there are {len(lines)} lines")
    if not is_whole:
        fitting = bisect(list(accumulate(_size(line) for line in lines[start - 1 : end])), _MOST_CHARS)
        end = min(end, start - 1 + max(fitting, 1))
    content = payload.rewrapped("".join(lines[start - 1 : end]), original)
    found |= {"start_line": start, "end_line": end, "total_lines": len(lines), "content": content}
    return Decision("rehydrated", "evidence_found", found, {"lines": end - start + 1}, {"rehydrations": 1})


def _original(kit: ContextKit, turn: Turn, key: str) -> str:
    """What the working set leaves out is still in Hermes's history. Only what never was, or left it, is stored."""
    if (text := _find(key, _texts(turn.sent) if turn.sent else ())) is not None:
        return text
    try:
        stored = store_of(kit).read(key)
    except StoreError as error:
        raise ToolError(error.reason, "the store of originals cannot be opened") from error
    archived = (Prompt.read({"messages": messages}, Route()) for messages in _hermes.archived_messages(turn))
    text = _find(key, chain.from_iterable(map(_texts, archived))) if stored is None else stored
    if text is None:
        raise ToolError("evidence_not_found", "nothing in this conversation has this evidence_id")
    return text


def _find(key: str, texts: Iterable[str]) -> str | None:
    return next((text for text in texts if evidence_id(text) == key), None)


def _texts(prompt: Prompt) -> Iterator[str]:
    for block in prompt.blocks:
        if block.kind == "result":
            yield block.original
        elif block.kind == "call":
            yield from (value for value in payload.read(block.original).fields.values() if isinstance(value, str))


def _size(text: str) -> int:
    return len(json.dumps(text, ensure_ascii=False)) - 2
