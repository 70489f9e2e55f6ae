"""What a run has done so far. Action, effect and goal evidence are kept apart."""

from __future__ import annotations

from attrs import Factory, define

from hermes_switchyard import Reply

from .guard.concerns import Concern
from .plans import PlannedStep
from .view import Move, View

_NO_EFFECT = {"unchanged", "text_not_retained", "no_observed_effect"}


@define
class Action:
    step: int
    operation: str
    label: str
    """Masked."""
    effect_status: str = "no_observed_effect"
    """Stays so if the run ends between acting and looking."""
    own_ms: float = 0.0
    """The step's time without Jev's."""

    @property
    def effect_observed(self) -> bool:
        return self.effect_status not in _NO_EFFECT


@define
class Journal:
    actions: list[Action] = Factory(list)
    replies: list[Reply] = Factory(list)
    plan: list[PlannedStep] = Factory(list)
    attempted_requests: int = 0
    jev_ms: float = 0.0
    """Time on the wire and at the host. Redaction counts as ours."""
    plan_hits: int = 0
    view: View | None = None
    """The latest."""
    condition_met: bool | None = None
    """On the latest view; `None` without a condition."""
    withheld: dict[str, Concern] = Factory(dict)
    """The controls that were kept from Jev at the latest step, by name."""

    @property
    def has_typed(self) -> bool:
        return any(action.operation == "TYPE_TEXT" for action in self.actions)

    def recent_steps(self) -> list[str]:
        return [f"{action.operation} [{action.effect_status}] {action.label}" for action in self.actions]


def effect_of(move: Move, value: str, before: View, after: View) -> str:
    if move.operation == "TYPE_TEXT":
        # Fields reformat what they are given, so any new content counts as entered.
        held = [sorted(row.value for row in view.controls if row.value) for view in (before, after)]
        if held[0] != held[1] and (not value or len(held[1]) >= len(held[0])):
            return "text_entered"
        if after.url == before.url:
            return "text_not_retained"
    if after.url != before.url:
        return "url_changed"
    if after.title != before.title:
        return "title_changed"
    return "unchanged" if after.signature == before.signature else "document_changed"
