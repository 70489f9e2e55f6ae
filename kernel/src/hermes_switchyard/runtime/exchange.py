"""One request to the main model: who edited it, and the body that it has with or without their edits."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from attrs import Factory, define

from ..contract.events import ModelRequest
from ..prompt import Edit, EditRequest, MarkCache, Prompt, SetEffort, edited, render
from ..prompt.rendering import with_fields
from .lasting import Key


class Change(NamedTuple):
    feature: str
    edit: Edit | EditRequest
    key: Key | None = None
    """Set for a lasting edit."""

    @property
    def kind(self) -> str:
        """What a provider accepts or refuses as one."""
        return f"{self.feature} {type(self.edit).__name__}"

    @property
    def identity(self) -> object:
        """Equal for changes that a provider has no reason to treat differently."""
        match self.edit:
            case MarkCache(lives):
                return self.kind, frozenset(lives.values())
            case SetEffort() | EditRequest():
                return self.kind, repr(self.edit)
        return self.key


@define
class Exchange:
    request: ModelRequest
    """As Hermes would send it."""
    session_id: str
    changes: list[Change] = Factory(list)
    """Lasting edits, oldest first, and then this request's own."""
    editors: list[str] = Factory(list)
    """The features that changed, in this request, what the previous one had sent."""

    def prompt(self, without: Collection[str] = ()) -> Prompt:
        """The request as it is sent, or as it would be without these features."""
        return compose(self.request.prompt, [change for change in self.changes if change.feature not in without])[0]


def compose(plain: Prompt, changes: Collection[Change]) -> tuple[Prompt, Mapping[str, Any]]:
    """The view and the body of a request with these changes."""
    edits = [change.edit for change in changes if not isinstance(change.edit, EditRequest)]
    return finish(edited(plain, edits) if edits else plain, changes)


def finish(prompt: Prompt, changes: Collection[Change]) -> tuple[Prompt, Mapping[str, Any]]:
    """The same, for a prompt that has all but the `EditRequest`s already."""
    body = render(prompt)
    for change in changes:
        if isinstance(change.edit, EditRequest):
            body = with_fields(body, change.edit)
            prompt = prompt.reread(body)
    return prompt, body
