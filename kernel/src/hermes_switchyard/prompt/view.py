"""One view of a model request, whatever its wire format."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

from attrs import evolve, field, frozen

from . import effort
from .effort import Effort
from .parts import CHARS_PER_TOKEN, IMAGE_CHARS, Block, Kind, Ref, Route, ToolSpec
from .wires import wire_of
from .wires.wire import Bookmark, Reader, Wire, life_of

_CLAUDE = re.compile(r"claude-[a-z]+-(\d+)(?:[.-](\d)(?!\d))?")
_GPT = re.compile(r"gpt-(\d+)")
_FIRST_CLAUDE_TO_BIND = (5, 1)
_FIRST_GPT_TO_BIND = 6


@frozen(eq=False)
class Prompt:
    """Immutable. In a format that is not understood it has no blocks, so that no edit finds anything to change."""

    route: Route
    body: Mapping[str, Any] = field(repr=False)
    """The request that it was read from, without any edit."""
    wire: Wire | None
    tools: Sequence[ToolSpec] = field(repr=False)
    blocks: Sequence[Block] = field(repr=False)
    effort: Effort
    _plain: Prompt | None = field(default=None, repr=False)
    _bookmark: Bookmark | None = field(default=None, repr=False)

    @classmethod
    def read(
        cls, body: Mapping[str, Any], route: Route, own_name: Callable[[str], str] = str, after: Prompt | None = None
    ) -> Prompt:
        """`own_name` gives Hermes's name for a tool that the route has renamed. `after` an earlier one is quicker."""
        level = effort.read(body, route.model or str(body.get("model", "")))
        if wire := wire_of(body, route):
            reader = Reader(own_name, after._bookmark if after and after.route == route else None)
            try:
                tools = _read_tools(wire, body, own_name, reader)
                wire.read(body, reader)
                return cls(route, body, wire, tools, reader.blocks, level, bookmark=reader.bookmark)
            except (AttributeError, LookupError, TypeError):
                pass
        return cls(route, body, None, (), (), level)

    def reread(self, body: Mapping[str, Any]) -> Prompt:
        """The view of a body that this one was edited into by other means."""
        return evolve(Prompt.read(body, self.route), plain=self.plain)

    @property
    def plain(self) -> Prompt:
        """The prompt as Hermes would send it."""
        return self._plain or self

    @cached_property
    def system(self) -> str:
        return "".join(block.text for block in self.of_kind("system"))

    @cached_property
    def positions(self) -> Mapping[Ref, int]:
        """Each block's index, by its `ref`."""
        return {(block.kind, block.key): position for position, block in enumerate(self.blocks)}

    @cached_property
    def history_start(self) -> int:
        """The position of the first block after the tools and the system prompt."""
        fixed = (position for position, block in enumerate(self.blocks) if block.kind not in ("tools", "system"))
        return next(fixed, len(self.blocks))

    @property
    def steps(self) -> int:
        """How many model calls the history holds. 0 on a conversation's first request."""
        return self.blocks[-1].step if self.blocks else 0

    @cached_property
    def markers(self) -> Mapping[int, int]:
        """The life in seconds of each cache marker, by position."""
        return {position: block.marker for position, block in enumerate(self.blocks) if block.marker}

    @cached_property
    def binds_thinking(self) -> bool:
        """The model refuses, or silently drops, its earlier thinking if anything before that has changed."""
        model = self.route.model.lower()
        if claude := _CLAUDE.search(model):
            return (int(claude[1]), int(claude[2] or 0)) >= _FIRST_CLAUDE_TO_BIND
        gpt = _GPT.search(model)
        return gpt is not None and int(gpt[1]) >= _FIRST_GPT_TO_BIND

    @cached_property
    def bound_until(self) -> int:
        """Blocks before this position cannot change without costing the model thinking that it has been sent."""
        if not self.binds_thinking:
            return 0
        return max((position for position, block in enumerate(self.blocks) if block.signed), default=0)

    @cached_property
    def prefixes(self) -> list[int]:
        """A hash of the request up to the end of each block. A change of reasoning level loses the messages."""
        hashes, running = [], hash(self.route.model)
        start = self.history_start
        for position, block in enumerate(self.blocks):
            if position == start:
                running = hash((running, self.effort.level))
            running = hash((running, block.kind, block.tool, block.text, block.images))
            hashes.append(running)
        return hashes

    def of_kind(self, kind: Kind) -> list[Block]:
        return [block for block in self.blocks if block.kind == kind]

    def block(self, kind: Kind, key: str) -> Block | None:
        position = self.positions.get((kind, key))
        return None if position is None else self.blocks[position]

    def tokens(self, start: int = 0, stop: int | None = None) -> float:
        """An estimate, for the blocks in this range of positions."""
        start, stop, _ = slice(start, stop).indices(len(self.blocks))
        return max(self._chars_before[stop] - self._chars_before[start], 0) / CHARS_PER_TOKEN

    @cached_property
    def _chars_before(self) -> Sequence[int]:
        return list(accumulate([len(block.text) + block.images * IMAGE_CHARS for block in self.blocks], initial=0))

    def first_difference(self, other: Prompt) -> int:
        """The position of the first block that the other prompt has not got in the same place."""
        for position, (own, theirs) in enumerate(zip(self.blocks, other.blocks, strict=False)):
            if own is not theirs and (own.kind, own.text, own.images) != (theirs.kind, theirs.text, theirs.images):
                return position
        return min(len(self.blocks), len(other.blocks))


def tools_text(tools: Sequence[ToolSpec]) -> str:
    return ",".join(tool.text for tool in tools)


class _LatestTools:
    """Requests repeat their tools, and comparing them is many times quicker than measuring them again."""

    known: tuple[object, Sequence[ToolSpec], str] = (None, (), "")


def _read_tools(
    wire: Wire, body: Mapping[str, Any], own_name: Callable[[str], str], reader: Reader
) -> Sequence[ToolSpec]:
    declared = body.get("tools") or []
    seen, tools, text = _LatestTools.known
    if seen != (wire, declared):
        tools = tuple(wire.read_tool(tool, own_name) for tool in declared)
        text = tools_text(tools)
        _LatestTools.known = ((wire, list(declared)), tools, text)
    if tools:
        marker = life_of(declared[-1])
        reader.blocks.append(Block("tools", "", text, text, marker=marker, markable=wire.marks_tools or marker > 0))
    return tools
