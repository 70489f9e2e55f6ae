"""Lasting edits as JSON. Stored conversations depend on these shapes, so only ever add to them."""

from __future__ import annotations

import json

import attrs

from .edits import (
    AppendTo,
    DropThinking,
    Lasting,
    MarkEffort,
    Pieces,
    Quote,
    ReplaceArguments,
    ReplaceInSystem,
    ReplaceResult,
    ReplaceTool,
    SplitSystem,
)
from .parts import ToolSpec


def dump(edit: Lasting) -> str:
    fields = [getattr(edit, field.name) for field in attrs.fields(type(edit)) if field.init]
    return json.dumps([type(edit).__name__, *fields], default=lambda tool: attrs.astuple(tool, recurse=False))


def load(text: str) -> Lasting | None:
    """`None` for a kind of edit that a later version added."""
    match json.loads(text):
        case ["ReplaceTool", tool, checksum]:
            return ReplaceTool(ToolSpec(*tool), checksum)
        case ["ReplaceInSystem", old, new]:
            return ReplaceInSystem(old, new)
        case ["SplitSystem", tail]:
            return SplitSystem(tail)
        case ["ReplaceResult", key, checksum, pieces]:
            return ReplaceResult(key, checksum, _pieces(pieces))
        case ["ReplaceArguments", key, checksum, arguments]:
            return ReplaceArguments(key, checksum, {name: _pieces(pieces) for name, pieces in arguments.items()})
        case ["AppendTo", [kind, key], added]:
            return AppendTo((kind, key), added)
        case ["DropThinking", key]:
            return DropThinking(key)
        case ["MarkEffort", [kind, key], level, then, model]:
            return MarkEffort((kind, key), level, then, model)
    return None


def _pieces(stored: list[str | list[object]]) -> Pieces:
    return tuple(piece if isinstance(piece, str) else Quote._make(piece) for piece in stored)
