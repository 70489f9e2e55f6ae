"""What a conversation's prefix leaves out. It is chosen at the first request, and the kernel holds it to the byte."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase

from hermes_switchyard import ModelRequest, SkillDescriber, Turn
from hermes_switchyard.prompt import Lasting, Prompt, ReplaceInSystem, ReplaceTool, ToolSpec

from . import _hermes, skill_index
from .briefs import brief
from .everyday import Everyday
from .settings import PrefixKit


def opening(kit: PrefixKit, turn: Turn, prompt: Prompt) -> list[Lasting]:
    return [*_declare(kit, turn, _ours_to_change(prompt)), *_index(kit, turn, prompt)]


def renewed(kit: PrefixKit, request: ModelRequest, earlier: Sequence[Lasting]) -> list[Lasting]:
    """For what Hermes itself has just changed, at the cost of the cache: a server that connected late, a new index."""
    turn, prompt = request.turn, request.prompt
    if prompt.bound_until:
        return []
    replacements = [edit for edit in earlier if isinstance(edit, ReplaceTool)]
    declared = {edit.tool.name: edit for edit in replacements}
    known = {edit.checksum for edit in replacements}
    tools = [tool for tool in _ours_to_change(prompt) if tool.checksum not in known]
    edits: list[Lasting] = [*_declare(kit, turn, [tool for tool in tools if tool.name not in declared])]
    changed = [tool for tool in tools if tool.name in declared]
    edits += [_declared(tool, whole=_changes_nothing(declared[tool.name])) for tool in changed]
    was_short = any(isinstance(edit, ReplaceInSystem) for edit in earlier)
    if was_short and skill_index.BY_NAME not in prompt.system and not request.cache.warm:
        edits += _index(kit, turn, prompt)
    return edits


def briefed(prompt: Prompt) -> dict[str, ToolSpec]:
    """The whole definitions of the tools that the model sees in brief."""
    pairs = zip(prompt.tools, prompt.plain.tools, strict=True)
    return {whole.name: whole for sent, whole in pairs if sent.checksum != whole.checksum}


def _ours_to_change(prompt: Prompt) -> list[ToolSpec]:
    """A tool without a schema is one that the provider runs itself."""
    return [tool for tool in prompt.plain.tools if tool.name and tool.parameters]


def _declare(kit: PrefixKit, turn: Turn, tools: Sequence[ToolSpec]) -> list[ReplaceTool]:
    if not tools:
        return []
    whole = [*kit.shared(Everyday).on(turn.platform), *kit.settings.whole_tools]
    return [_declared(tool, whole=any(fnmatchcase(tool.name, pattern) for pattern in whole)) for tool in tools]


def _declared(tool: ToolSpec, *, whole: bool) -> ReplaceTool:
    """A whole tool gets an edit too, which changes nothing and is the record of that choice."""
    sent = tool if whole else brief(tool) or tool
    return ReplaceTool.of(tool, sent.description, sent.parameters)


def _changes_nothing(edit: ReplaceTool) -> bool:
    return edit.tool.checksum == edit.checksum


def _index(kit: PrefixKit, turn: Turn, prompt: Prompt) -> list[ReplaceInSystem]:
    if not (kit.settings.short_skill_index and skill_index.OPENING in prompt.plain.system):
        return []
    describer = kit.service(SkillDescriber)
    if not (describer and describer.describes(turn)):
        return []
    short = skill_index.shorten(prompt.plain.system, _hermes.unused_stock_skills(kit.home))
    return [ReplaceInSystem(short.old, short.new)] if short else []
