"""Changes to a model request. All but `SetEffort`, `MarkCache` and `EditRequest` last for the conversation."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, Final, NamedTuple, Self

from attrs import field, frozen

from .parts import Block, Ref, ToolSpec, checksum, to_json

REMOVE: Final = object()
"""As a value in `EditRequest.changes`: delete the field."""


@frozen
class EditRequest:
    """New values for fields that are present in the request, by key path. Applied after every `EditPrompt`."""

    changes: Mapping[tuple[str, ...], object]


class Quote(NamedTuple):
    """A slice of the original, so that an edit is stored without a second copy of the history."""

    field: str
    """A top-level string of the original, which is a JSON object; or "" for the original as it stands."""
    start: int
    stop: int


Pieces = Sequence[str | Quote]


@frozen
class ReplaceTool:
    """Declare a tool differently, for as long as Hermes declares it as it did."""

    tool: ToolSpec
    checksum: int

    @classmethod
    def of(cls, original: ToolSpec, description: str, parameters: Mapping[str, Any]) -> Self:
        return cls(ToolSpec(original.name, description, parameters), original.checksum)


@frozen
class ReplaceInSystem:
    old: str
    new: str


@frozen
class SplitSystem:
    """Start a new block of the system prompt where `tail` first occurs, so that the text before it can be marked."""

    tail: str


@frozen
class _Rewrite:
    key: str
    checksum: int
    """Of the original. If Hermes changes that, as when it prunes a result, the edit no longer applies."""
    _rendered: dict[int, str | None] = field(factory=dict, init=False, eq=False, repr=False)

    def text(self, original: str) -> str | None:
        """What to send in place of `original`; `None` if it is not the text that this edit was made for."""
        seen = hash(original)
        if seen not in self._rendered:
            self._rendered[seen] = self._render(original) if checksum(original) == self.checksum else None
        return self._rendered[seen]

    def _render(self, original: str) -> str:
        raise NotImplementedError


@frozen
class ReplaceResult(_Rewrite):
    pieces: Pieces

    @classmethod
    def of(cls, result: Block, pieces: Pieces) -> Self:
        return cls(result.key, checksum(result.original), _kept(pieces))

    def _render(self, original: str) -> str:
        quotes_fields = any(isinstance(piece, Quote) and piece.field for piece in self.pieces)
        fields = _leading_object(original) if quotes_fields else {}
        return _joined(self.pieces, {**fields, "": original})


@frozen
class ReplaceArguments(_Rewrite):
    """New text for some of a call's arguments. The others stay."""

    arguments: Mapping[str, Pieces]

    @classmethod
    def of(cls, call: Block, arguments: Mapping[str, Pieces]) -> Self:
        return cls(call.key, checksum(call.original), {name: _kept(pieces) for name, pieces in arguments.items()})

    def _render(self, original: str) -> str:
        fields = _leading_object(original)
        return to_json(fields | {name: _joined(pieces, fields) for name, pieces in self.arguments.items()})


@frozen
class AppendTo:
    """Add text to the end of a user's message or a result."""

    at: Ref
    text: str


@frozen
class DropThinking:
    """Leave out a block of thinking. A model that binds thinking accepts that only for the oldest ones."""

    key: str


@frozen
class MarkEffort:
    """Change the reasoning level inside the history, from a user's message or from after a result."""

    at: Ref
    level: str
    then: str
    """The level from the user's next message on, unless that has a mark of its own. So no turn inherits one."""
    model: str
    """Only this model is sent it. Most others would refuse."""


@frozen
class SetEffort:
    level: str


@frozen
class MarkCache:
    """All of the request's cache markers, in place of Hermes's, each with its life in seconds."""

    lives: Mapping[Ref, int]


Lasting = (
    ReplaceTool
    | ReplaceInSystem
    | SplitSystem
    | ReplaceResult
    | ReplaceArguments
    | AppendTo
    | DropThinking
    | MarkEffort
)
Edit = Lasting | SetEffort | MarkCache


@frozen
class EditPrompt:
    """Edits that stand or fall together."""

    edits: Sequence[Edit]


def slot(edit: Lasting) -> str:
    """What a lasting edit is about. A feature's later edit with the same slot replaces its earlier one."""
    match edit:
        case ReplaceTool(tool, original):
            subject = f"{tool.name} {original}"  # a fallback's form of the tool must not displace the main route's
        case ReplaceInSystem(old):
            subject = str(checksum(old))
        case SplitSystem(tail):
            subject = str(checksum(tail))
        case AppendTo(at, text):
            subject = " ".join([*at, str(checksum(text))])
        case MarkEffort(at):
            subject = " ".join([*at, edit.model])
        case _:
            subject = edit.key
    return f"{type(edit).__name__} {subject}"


def _kept(pieces: Pieces) -> Pieces:
    return (pieces,) if isinstance(pieces, str) else tuple(pieces)


def _leading_object(text: str) -> dict[str, Any]:
    """Hermes appends hints to some results, after the JSON."""
    return dict(json.JSONDecoder().raw_decode(text.lstrip())[0])


def _joined(pieces: Pieces, fields: Mapping[str, Any]) -> str:
    return "".join(
        piece if isinstance(piece, str) else fields[piece.field][piece.start : piece.stop] for piece in pieces
    )
