"""A skill as routing sees it, and the sections of its Markdown."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from attrs import Factory, field, frozen

_FENCE_OR_HEADING = re.compile(r"^(?: {0,3}(`{3,}|~{3,})|(#{1,6}) ).*", re.MULTILINE)
_CODE = re.compile(r"^ {0,3}```.*?(?:^ {0,3}```|\Z)", re.MULTILINE | re.DOTALL)
_WHEN = re.compile(r"when to (?:use|load|activate)|use (?:this )?(?:skill )?when|triggers?\b|use cases", re.IGNORECASE)


@frozen
class Skill:
    name: str
    description: str = ""
    tags: Sequence[str] = ()
    body: str = field(default="", repr=False)
    path: str = ""
    """Its SKILL.md, if it has one."""
    conditions: Mapping[str, Any] = Factory(dict)
    """The front matter that says where it may be offered: platforms, environments, apps, toolsets and tools."""
    is_manual: bool = False
    """Its author wants it used only when it is asked for by name."""

    @property
    def summary(self) -> str:
        return f"{self.name}: {self.description}"


class Section(NamedTuple):
    heading: str
    text: str
    """With its heading's line, so that a body is its sections joined."""

    @property
    def title(self) -> str:
        """The heading's line."""
        return self.text.partition("\n")[0] if self.heading else ""

    @property
    def level(self) -> int:
        """0 for text before the first heading."""
        return len(self.title) - len(self.title.lstrip("#"))


def sections(body: str) -> list[Section]:
    """Split at headings. A `#` line inside a code fence is a comment, not a heading."""
    starts, fence = {0: ""}, ""
    for line in _FENCE_OR_HEADING.finditer(body):
        if marks := line[1]:
            fence = ("" if marks.startswith(fence) else fence) if fence else marks
        elif not fence:
            starts[line.start()] = line[0].strip("# \r")
    ends = [*list(starts)[1:], len(body)]
    return [Section(heading, body[start:end]) for (start, heading), end in zip(starts.items(), ends, strict=True)]


def when_to_use(body: str) -> str:
    """What the author wrote about the requests that the skill is for."""
    return "\n".join(section.text.partition("\n")[2] for section in sections(body) if _WHEN.search(section.heading))


def first_line(body: str) -> str:
    """What Hermes lists for a skill with no description."""
    lines = (line.strip() for line in body[:4000].splitlines())
    return next((line for line in lines if line and not line.startswith("#")), "")


def prose(markdown: str) -> str:
    return " ".join(re.sub(r"[#*`|>]+", " ", _CODE.sub("", markdown)).split())
