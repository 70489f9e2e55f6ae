"""Stuck advice: several tools failing in a row, perhaps for one reason."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from attrs import Factory, define

from hermes_switchyard import Advise, Decision, Excerpt, JevError, Kit, Noul, Turn

from .attempts import Attempt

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
    """One turn's latest errors in a row. Jev is asked once at most, and the agent advised once at most."""

    _errors: list[Attempt] = Factory(list)
    _asked: bool = False
    _settled: bool = False

    def observe(self, attempt: Attempt) -> Sequence[Attempt]:
        """The errors to judge, if there are any."""
        if attempt.failed and not attempt.waits:
            self._errors = [*self._errors, attempt][-ERRORS_TO_ADVISE_ANYWAY:]
        else:
            self._errors = []
        latest = self._errors[-ERRORS_TO_ASK:]
        tools = {error.call.name for error in latest}
        if self._settled or len(latest) < ERRORS_TO_ASK or len(tools) < 2:
            return ()
        return self._errors

    def judge(self, kit: Kit[Any], turn: Turn, errors: Sequence[Attempt]) -> Decision[Advise] | None:
        latest = errors[-ERRORS_TO_ASK:]
        if _share_an_obstacle(latest):
            return self._settle(Decision("advised", "shared_obstacle", _ADVICE))
        if len(errors) == ERRORS_TO_ADVISE_ANYWAY:
            return self._settle(Decision("advised", "long_error_streak", _ADVICE))
        if self._asked or not kit.hosting(turn):
            return None
        self._asked = True
        try:
            return self._settle(_ask(kit, turn, latest))
        except JevError as error:  # not settled, so the device judges the rest of the streak
            return Decision("deferred", error.reason)

    def _settle(self, decision: Decision[Advise]) -> Decision[Advise]:
        self._settled = True
        return decision


def _ask(kit: Kit[Any], turn: Turn, errors: Sequence[Attempt]) -> Decision[Advise]:
    excerpts = [{"tool_kind": error.call.kind, "error": Excerpt(error.output, EXCERPT_CHARS)} for error in errors]
    reply = kit.ask({"errors": excerpts}, {"stuck": _QUESTION}, deadline=_DEADLINE, turn=turn)
    if reply.noul("stuck") < _SURE:
        return Decision("passed", "jev_not_stuck", reply=reply)
    return Decision("advised", "jev_stuck", _ADVICE, reply=reply)


def _share_an_obstacle(errors: Sequence[Attempt]) -> bool:
    return any(all(obstacle.search(error.output) for error in errors) for obstacle in _OBSTACLES)
