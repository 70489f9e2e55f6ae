"""What the wire formats have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from ..parts import FIVE_MINUTES, ONE_HOUR, Block, Kind, ToolSpec, checksum, to_json

Node = dict[str, Any]

_TEXT_PARTS = ("text", "input_text", "output_text")
_KEYED_CHARS = 200  # messages and thinking are known by content, since Hermes drops old ones
_UNSETTLED_MESSAGES = 8  # among the latest, Hermes moves markers and drops thinking


class Bookmark(NamedTuple):
    """A reader's state after some messages. The next request starts with the same, and is read from there."""

    given: object
    messages: Sequence[Node]
    blocks: Sequence[Block]
    step: int
    counts: Mapping[str, int]
    unanswered: Mapping[str, Sequence[tuple[str, str]]]


class Reader:
    """Collects a request's blocks, giving each its key and step."""

    def __init__(self, own_name: Callable[[str], str], bookmark: Bookmark | None = None) -> None:
        self.bookmark = bookmark
        self.blocks: list[Block] = []
        self.step = 0
        self.message = -1
        self._own_name = own_name
        self._counts: dict[str, int] = {}
        self._unanswered: dict[str, Sequence[tuple[str, str]]] = {}

    def unread(self, messages: Sequence[Node], *settings: object) -> Iterator[Node]:
        """The messages after the bookmark, if it fits. `settings` is whatever else decides how they are read."""
        given, known, start = (settings, tuple(self.blocks)), self.bookmark, 0
        if known and known.given == given and messages[: len(known.messages)] == known.messages:
            start, self.step = len(known.messages), known.step
            self.blocks, self._counts, self._unanswered = list(known.blocks), dict(known.counts), dict(known.unanswered)
        for self.message in range(start, len(messages)):
            if self.message == len(messages) - _UNSETTLED_MESSAGES:
                state = (tuple(self.blocks), self.step, dict(self._counts), dict(self._unanswered))
                self.bookmark = Bookmark(given, messages[: self.message], *state)
            yield messages[self.message]

    def add(self, kind: Kind, text: str, part: int = -1, node: Node | None = None, *, images: int = 0) -> None:
        """`node` is what would carry a cache marker."""
        self._append(
            kind,
            self._key(f"{checksum(text.strip()[:_KEYED_CHARS]):x}" if kind == "user" else kind),
            text,
            "",
            images,
            part,
            node,
        )

    def content(self, kind: Kind, content: object) -> None:
        """A block for a string, or for each of a list of parts."""
        if isinstance(content, list):
            for index, part in enumerate(content):
                self.part(kind, index, part)
        elif content and isinstance(content, str):
            self.add(kind, content, node={})

    def part(self, kind: Kind, index: int, part: Node) -> None:
        if part.get("type") in _TEXT_PARTS:
            self.add(kind, part["text"], index, part)
        else:
            self.add("other", "", index, part, images=1)

    def thinking(self, text: str, signature: object, part: int = -1) -> None:
        key = self._key(f"{checksum(str(signature or text)[-_KEYED_CHARS:]):x}")
        signed = bool(signature)
        self.blocks.append(Block("thinking", key, text, text, self.step, "", 0, 0, False, signed, self.message, part))

    def call(self, call_id: str, name: str, arguments: str, part: int = -1, node: Node | None = None) -> None:
        key, tool = self._key(call_id), self._own_name(name)
        self._unanswered[call_id] = [*self._unanswered.get(call_id, ()), (key, tool)]
        self._append("call", key, arguments, tool, 0, part, node)

    def result(self, call_id: str, content: object, part: int = -1, node: Node | None = None) -> None:
        (key, tool), *later = self._unanswered.pop(call_id, None) or [(self._key(call_id), "")]
        if later:
            self._unanswered[call_id] = later
        text, images = content or "", 0
        if isinstance(content, list):
            texts = [item["text"] for item in content if item.get("type") in _TEXT_PARTS]
            text, images = "\n".join(texts), len(content) - len(texts)
        self._append("result", key, text if isinstance(text, str) else to_json(text), tool, images, part, node)

    def _key(self, name: str) -> str:
        """Numbered, since some providers give every call the same id."""
        count = self._counts[name] = self._counts.get(name, 0) + 1
        return f"{name}#{count}"

    def _append(self, kind: Kind, key: str, text: str, tool: str, images: int, part: int, node: Node | None) -> None:
        marker = life_of(node) if node else 0
        markable = node is not None
        self.blocks.append(
            Block(kind, key, text, text, self.step, tool, images, marker, markable, False, self.message, part)
        )


class Wire(ABC):
    api_mode: ClassVar[str]
    history: ClassVar[str] = "messages"
    """The body's field for the conversation."""
    schema: ClassVar[str] = "parameters"
    """A tool's field for its JSON Schema."""
    marks_tools: ClassVar[bool] = False
    marks_effort: ClassVar[bool] = False

    @abstractmethod
    def read(self, body: Mapping[str, Any], reader: Reader) -> None:
        """Give the reader everything after the tools."""

    @abstractmethod
    def write_system(self, body: Node, blocks: Sequence[Block]) -> None: ...

    @abstractmethod
    def write(self, message: Node, block: Block) -> Node:
        """A copy of the message with the block's text and marker."""

    @abstractmethod
    def without(self, message: Node, thinking: Sequence[Block]) -> list[Node]:
        """What is left of a message without these blocks."""

    def mark_effort(self, body: Node, marks: Mapping[int, Block]) -> None:
        """Insert effort markers into the history, each before the message of that index."""
        raise ValueError("this wire format has no effort marker")

    def function(self, tool: Node) -> Node:
        return tool

    def read_tool(self, tool: Node, own_name: Callable[[str], str]) -> ToolSpec:
        function = self.function(tool)
        name = own_name(function.get("name") or "")
        return ToolSpec(name, function.get("description") or "", function.get(self.schema) or {})

    def write_tool(self, tool: Node, spec: ToolSpec) -> Node:
        return {**tool, "description": spec.description, self.schema: spec.parameters}


def life_of(node: Mapping[str, Any]) -> int:
    marker = node.get("cache_control")
    return (ONE_HOUR if marker.get("ttl") == "1h" else FIVE_MINUTES) if marker else 0


def marked(node: Node, life: int) -> Node:
    """A copy with a cache marker of this life, or with none."""
    if life_of(node) == life:
        return node
    bare = {key: value for key, value in node.items() if key != "cache_control"}
    if not life:
        return bare
    return bare | {"cache_control": {"type": "ephemeral", "ttl": "1h"} if life == ONE_HOUR else {"type": "ephemeral"}}


def text_content(blocks: Sequence[Block]) -> str | list[Node]:
    if len(blocks) == 1 and not blocks[0].marker:
        return blocks[0].text
    return [marked({"type": "text", "text": block.text}, block.marker) for block in blocks]


def with_item(holder: Node, field: str, index: int, item: Node) -> Node:
    items = list(holder[field])
    items[index] = item
    return {**holder, field: items}


def with_text(content: Any, block: Block, text_type: str = "text") -> str | list[Node]:
    """A message's or a result's content with the block's text. A result keeps its images only if the block has."""
    if isinstance(content, list) and block.kind != "result":
        return [*content[: block.part], {**content[block.part], "text": block.text}, *content[block.part + 1 :]]
    if block.images:
        images = (part for part in content if part.get("type") not in _TEXT_PARTS)
        return [{"type": text_type, "text": block.text}, *images]
    return block.text


def with_marker(message: Node, part: int, life: int) -> Node:
    if isinstance(content := message["content"], list):
        return with_item(message, "content", part, marked(content[part], life))
    return {**message, "content": [marked({"type": "text", "text": content}, life)]} if life else message
