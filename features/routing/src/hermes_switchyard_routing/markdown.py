"""A skill's Markdown: its sections, and its prose."""

from __future__ import annotations

import re
from typing import NamedTuple

_FENCE_OR_HEADING = re.compile(r"^(?: {0,3}(`{3,}|~{3,})|(#{1,6}) ).*", re.MULTILINE)
_CODE = re.compile(r"^ {0,3}```.*?(?:^ {0,3}```|\Z)", re.MULTILINE | re.DOTALL)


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


def first_line(body: str) -> str:
    """What Hermes lists for a skill with no description."""
    lines = (line.strip() for line in body[:4000].splitlines())
    return next((line for line in lines if line and not line.startswith("#")), "")


def prose(markdown: str) -> str:
    return " ".join(re.sub(r"[#*`|>]+", " ", _CODE.sub("", markdown)).split())
