"""Applying edits to the view. An edit whose subject is not in the request changes nothing."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter

from attrs import evolve

from .edits import (
    AppendTo,
    DropThinking,
    Edit,
    MarkCache,
    MarkEffort,
    ReplaceArguments,
    ReplaceInSystem,
    ReplaceResult,
    ReplaceTool,
    SetEffort,
    SplitSystem,
)
from .parts import Block, ToolSpec, checksum
from .view import Prompt, tools_text

MAX_MARKERS = 4


def edited(prompt: Prompt, edits: Iterable[Edit]) -> Prompt:
    """Raises `ValueError` for an edit that no provider would accept."""
    draft = _Draft(prompt)
    for edit in edits:
        draft.apply(edit)
    return draft.finish()


class _Draft:
    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt
        self._blocks = list(prompt.blocks)
        self._effort = prompt.effort
        self._tools: dict[tuple[str, int], ToolSpec] = {}
        # Positions hold until `finish`.
        self._dropped: set[int] = set()
        self._effort_marks: dict[int, MarkEffort] = {}
        self._splits: list[str] = []
        self._markers: MarkCache | None = None

    def apply(self, edit: Edit) -> None:
        match edit:
            case ReplaceResult() | ReplaceArguments():
                self._rewrite(edit)
            case ReplaceTool(tool, checksum):
                self._tools[tool.name, checksum] = tool
            case AppendTo(("user" | "result", _) as at, text) if at in self._prompt.positions:
                self._append(self._prompt.positions[at], text)
            case ReplaceInSystem(old, new):
                self._replace_in_system(old, new)
            case SplitSystem(tail) if self._prompt.plain.markers:  # other routes may want one string
                self._splits.append(tail)
            case DropThinking(key) if ("thinking", key) in self._prompt.positions:
                self._dropped.add(self._prompt.positions["thinking", key])
            case MarkEffort(at) if self._takes(edit):
                self._effort_marks[self._prompt.positions[at]] = edit
            case SetEffort(level) if self._effort.paths:
                self._effort = self._effort._replace(level=level)
            case MarkCache():
                self._markers = edit

    def finish(self) -> Prompt:
        prompt, blocks, tools = self._prompt, self._blocks, self._prompt.tools
        if self._tools and tools:
            tools = tuple(self._tools.get((tool.name, tool.checksum), tool) for tool in tools)
            blocks[0] = blocks[0]._replace(text=tools_text(tools))
        marks = _effort_blocks(blocks, self._effort_marks)
        for position in sorted({*self._dropped, *marks}, reverse=True):
            if position in self._dropped:
                del blocks[position]
            if position in marks:
                blocks.insert(position, marks[position])
        for tail in self._splits:
            _split_system(blocks, tail)
        if self._markers:
            _mark_cache(blocks, self._markers)
        return evolve(prompt, tools=tools, blocks=blocks, effort=self._effort, plain=prompt.plain)

    def _takes(self, mark: MarkEffort) -> bool:
        prompt = self._prompt
        has_markers = prompt.wire is not None and prompt.wire.marks_effort
        return has_markers and mark.model == prompt.route.model and mark.at in prompt.positions

    def _rewrite(self, edit: ReplaceResult | ReplaceArguments) -> None:
        position = self._prompt.positions.get(("result" if isinstance(edit, ReplaceResult) else "call", edit.key))
        if position is not None and (text := edit.text(self._blocks[position].original)):
            kind, key, _, original, step, tool, _, *rest = self._blocks[position]
            self._blocks[position] = Block._make((kind, key, text, original, step, tool, 0, *rest))

    def _append(self, position: int, text: str) -> None:
        block = self._blocks[position]
        self._blocks[position] = block._replace(text=block.text + text)

    def _replace_in_system(self, old: str, new: str) -> None:
        for position, block in enumerate(self._blocks[: self._prompt.history_start]):
            if block.kind == "system" and (text := _replaced(block.text, old, new)) is not None:
                self._blocks[position] = block._replace(text=text)
                return


@lru_cache(maxsize=16)  # every request repeats it, and searching for a long text is slow
def _replaced(text: str, old: str, new: str) -> str | None:
    return text.replace(old, new, 1) if old in text else None


def _effort_blocks(blocks: list[Block], edits: Mapping[int, MarkEffort]) -> dict[int, Block]:
    """The markers to insert, by position."""
    levels = {position: edit.level for position, edit in edits.items()}
    for position, following in pairwise([*sorted(edits), len(blocks)]):
        edit, step = edits[position], blocks[position].step
        asked = (at for at in range(position, following) if blocks[at].kind == "user" and blocks[at].step > step)
        if edit.then != edit.level and (next_message := next(asked, None)):
            levels[next_message] = edit.then
    marks = {}
    for position, level in sorted(levels.items()):
        block = blocks[position]
        start = bisect_left(blocks, block.message, hi=position, key=attrgetter("message"))
        # Nothing may stand between a call and its result.
        message = block.message + (blocks[start].kind == "result")
        mark = Block("effort", f"{block.kind} {block.key}", level, "", block.step, message=message)
        marks[bisect_left(blocks, message, key=attrgetter("message"))] = mark
    return marks


def _split_system(blocks: list[Block], tail: str) -> None:
    for position, block in enumerate(blocks):
        if block.kind == "system" and (start := block.text.find(tail)) >= 0:
            if block.text[:start].strip():  # a provider refuses a blank block
                head = block._replace(key=f"before {checksum(tail):x}", text=block.text[:start], marker=0)
                blocks[position : position + 1] = [head, block._replace(text=block.text[start:])]
            return


def _mark_cache(blocks: list[Block], edit: MarkCache) -> None:
    lives = []
    for position, block in enumerate(blocks):
        life = edit.lives.get((block.kind, block.key), 0) if block.markable else 0
        if life != block.marker:
            blocks[position] = block._replace(marker=life)
        if life:
            lives.append(life)
    if len(lives) > MAX_MARKERS or lives != sorted(lives, reverse=True):
        raise ValueError(f"at most {MAX_MARKERS} cache markers, the longer lives first")
