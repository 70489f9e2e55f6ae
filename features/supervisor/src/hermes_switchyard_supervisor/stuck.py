"""Stuck advice: several tools failing in a row, perhaps for one reason."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from attrs import Factory, define

from hermes_switchyard import Advise, Decision, Excerpt, Kit, Noul, Turn

from .steps import Step

ERRORS_TO_ASK = 3
ERRORS_TO_ADVISE_ANYWAY = 5
EXCERPT_CHARS = 500

_DEADLINE = 0.8
_SURE = 0.9
# Obstacles that another tool will meet too. A missing file is not one: looking in three places is ordinary.
_OBSTACLES = (
    re.compile(r"(?i)permission denied|not permitted|access (?:is )?denied|read-only file system"),
    re.compile(r"(?i)unauthori[sz]ed|forbidden|authentication|invalid (?:api )?(?:key|token)"),
    re.compile(r"(?i)connection (?:refused|reset|error)|unreachable|resolve host|name resolution|timed out"),
    re.compile(r"(?i)no space left|quota exceeded|out of memory"),
)
_QUESTION = Noul(
    "Is the agent behind `errors` stuck?",
    yes="The errors have one underlying cause that switching tools will not remove",
    no="The errors are unrelated, or are the ordinary misses of exploring",
)
_ADVICE = Advise(
    "Several different tools have failed in a row, probably for one reason. "
    "Find that cause before trying another tool, or tell the user what is in the way."
)


@define
class Streak:
    _errors: list[Step] = Factory(list)
    _judged: bool = False

    def observe(self, step: Step, *, hosted: bool) -> Sequence[Step]:
        """The errors to judge, once a turn at most. Without Jev, only a streak that is plainly stuck is given."""
        self._errors = [*self._errors[1 - ERRORS_TO_ADVISE_ANYWAY :], step] if step.failed and not step.waits else []
        errors = self._errors[-ERRORS_TO_ASK:]
        if self._judged or len(errors) < ERRORS_TO_ASK or len({error.tool for error in errors}) < 2:
            return ()
        self._judged = hosted or len(self._errors) == ERRORS_TO_ADVISE_ANYWAY or _share_an_obstacle(errors)
        return errors if self._judged else ()


def judge(kit: Kit[Any], turn: Turn, errors: Sequence[Step]) -> Decision[Advise]:
    if _share_an_obstacle(errors):
        return Decision("advised", "shared_obstacle", _ADVICE)
    if not kit.hosting(turn):
        return Decision("advised", "long_error_streak", _ADVICE)
    state = {"errors": [{"tool_kind": step.kind, "error": Excerpt(step.output, EXCERPT_CHARS)} for step in errors]}
    reply = kit.ask(state, {"stuck": _QUESTION}, deadline=_DEADLINE, turn=turn)
    if reply.noul("stuck") < _SURE:
        return Decision("passed", "jev_not_stuck", reply=reply)
    return Decision("advised", "jev_stuck", _ADVICE, reply=reply)


def _share_an_obstacle(errors: Sequence[Step]) -> bool:
    return any(all(obstacle.search(step.output) for step in errors) for obstacle in _OBSTACLES)
