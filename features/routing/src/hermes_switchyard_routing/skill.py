"""A skill as routing sees it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import Factory, field, frozen

from .scope import scope_of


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

    # These outlive the body, which a catalog drops once it is indexed.
    chars: int = Factory(lambda self: len(self.body), takes_self=True)
    exclusions: tuple[str, ...] = field(
        default=Factory(lambda self: scope_of(self.description, self.body).exclusions, takes_self=True),
        converter=tuple[str, ...],
        repr=False,
    )

    @property
    def summary(self) -> str:
        return f"{self.name}: {self.description}"
