"""A tool's manual: all that its brief leaves out, between lines by which it is found again in a request."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Mapping

from attrs import frozen

from hermes_switchyard.prompt import Prompt, ToolSpec

from . import schemas

_FAMILY_CHARS = 6_000


@frozen
class Manual:
    tool: str
    body: str

    @classmethod
    def of(cls, tool: ToolSpec) -> Manual:
        notes = [f"- {path or 'arguments'}: {said}" for path, said in schemas.prose(tool.parameters)]
        return cls(tool.name, "\n".join([tool.description.strip(), *(["Parameters:", *notes] if notes else [])]))

    @classmethod
    def of_deferred(cls, tool: ToolSpec) -> Manual:
        """The model has no brief of a tool that Hermes defers, so this has the schema too."""
        schema = json.dumps(schemas.bare(tool.parameters), ensure_ascii=False, separators=(",", ":"))
        how = f"Call it through tool_call, with no tool_search or tool_describe first. Schema: {schema}"
        return cls(tool.name, f"{cls.of(tool).body}\n{how}")

    @property
    def text(self) -> str:
        return f"{self._opening}\n{self.body}\n{self._closing}"

    def is_in(self, prompt: Prompt) -> bool:
        """Whether the model has it whole. An outdated, shortened or summarised one does not count."""
        opening, closing = self._opening, self._closing
        for block in prompt.blocks:
            start = block.text.find(opening) if block.kind in ("user", "result") else -1
            # Hermes may escape the text or mask an example key in it, so only its length can be compared.
            if start >= 0 and block.text.find(closing, start) - start >= 0.95 * len(self.body):
                return True
        return False

    @property
    def _opening(self) -> str:
        return f"[Manual for {self.tool} #{zlib.crc32(self.body.encode(errors='replace')):08x}]"

    @property
    def _closing(self) -> str:
        return f"[End of manual for {self.tool}]"


def with_family(name: str, briefed: Mapping[str, ToolSpec]) -> list[Manual]:
    """Tools such as `browser_navigate` and `browser_click` are used in a row. One delivery spares a hold for each."""
    stem = name.rpartition("__")[0] + "__" if "__" in name else name.partition("_")[0] + "_"
    others = [Manual.of(tool) for other, tool in briefed.items() if other.startswith(stem) and other != name]
    is_small_family = len(others) >= 3 and sum(len(manual.body) for manual in others) <= _FAMILY_CHARS
    return [Manual.of(briefed[name]), *(others if is_small_family else [])]


def joined(manuals: Iterable[Manual]) -> str:
    return "\n".join(manual.text for manual in manuals)
