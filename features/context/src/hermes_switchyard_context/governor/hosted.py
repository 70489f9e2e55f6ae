"""Jev's estimates, from redacted previews."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from hermes_switchyard import Deadline, Excerpt, JevError, Noul, Reply, Turn

from ..settings import ContextKit
from .policy import Estimate, Item

PREVIEW_CHARS = 1_200
CALL_CHARS = 200
DEADLINE_SECONDS = 10.0
_BATCH = 12  # previews in any script then fit one request

_QUESTIONS = {
    "needed_again": "Will the rest of the work on `goal` need something that `{}` says?",
    "exact_required": "Will the work on `goal` need `{}` word for word, to quote, edit or compute on?",
    "superseded": "Does another of the `items`, with a higher `order`, replace what `{}` says?",
    "conflict": "Does `{}` contradict another of the `items`, with nothing to settle which is right?",
}


def refine(
    kit: ContextKit, turn: Turn, goal: Excerpt, local: Sequence[tuple[Item, Estimate]]
) -> tuple[list[Estimate], Reply | None]:
    """Replace the estimates that the device is unsure of, if Jev may be asked. Raises `JevError` if it fails.

    The reply is the last one. Each request's bill is in its own receipt.
    """
    estimates, reply = [estimate for _, estimate in local], None
    if kit.settings.context_ranking == "recency" or not kit.hosting(turn):
        return estimates, None
    unsure = [at for at, (item, estimate) in enumerate(local) if not item.pin and estimate.superseded < 1]
    clock = Deadline(DEADLINE_SECONDS)
    for start in range(0, len(unsure), _BATCH):
        batch = {f"item_{at}": at for at in unsure[start : start + _BATCH]}
        state = {"goal": goal, "items": {name: _preview(local[at][0], at) for name, at in batch.items()}}
        questions = {
            f"{name}_{aspect}": Noul(question.format(f"items.{name}"))
            for name in batch
            for aspect, question in _QUESTIONS.items()
        }
        try:
            reply = kit.ask(state, questions, deadline=clock.remaining, turn=turn)
        except JevError as error:
            if error.reason in ("restricted_marking", "unbounded_credential"):  # these stay on the device
                continue
            raise
        for name, at in batch.items():
            needed, exact, superseded, conflict = (reply.noul(f"{name}_{aspect}") for aspect in _QUESTIONS)
            seen = estimates[at]  # the device saw the whole conversation, and Jev only this batch
            estimates[at] = Estimate(needed, exact, max(superseded, seen.superseded), max(conflict, seen.conflict))
    return estimates, reply


def _preview(item: Item, order: int) -> Mapping[str, object]:
    preview = {"order": order, "preview": Excerpt(item.content, PREVIEW_CHARS)}
    if item.tool:
        preview["call"] = Excerpt(item.call, CALL_CHARS)
    return preview
