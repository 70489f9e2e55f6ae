"""Routing's part of `/switchyard why`: the candidates, and the evidence for each."""

from __future__ import annotations

from collections.abc import Iterator

from attrs import define

from hermes_switchyard import Turn
from hermes_switchyard.text.ranking import terms

from . import policy
from .ranking.request import Request
from .ranking.router import POINTERS, Match
from .ranking.situation import Situation

_LESSONS = {
    "use": "you chose it for a request like this",
    "wrong": "you said it was wrong for a request like this",
    "opened": "the model opened it for a request like this",
}
_WORDS_SHOWN = 6


@define
class Trace:
    """Kept with the turn, in memory. A receipt may not hold the user's words."""

    verdict: policy.Verdict | None = None
    situation: Situation = Situation()  # noqa: RUF009 (it is immutable)


def evidence(turn: Turn) -> Iterator[str]:
    trace = turn.state(Trace)
    if not (verdict := trace.verdict) or not verdict.request or verdict.ranking.basis == "name":
        return
    ranking = verdict.ranking
    for position, match in enumerate(ranking.matches[:POINTERS]):
        if not position or match.probability >= 0.005 or match.lesson:
            grounds = _grounds(match, verdict.request, ranking.basis)
            yield f"{match.skill.name}, {_percent(match.probability)}: {grounds}"
    for name, why in list(ranking.ruled_out.items())[:POINTERS]:
        yield f"{name} was ruled out: {why}"
    if ranking.matches:
        bar = policy.load_bar(ranking.matches[0].skill, trace.situation)
        yield f"A load takes {bar:.0%}, and pointers {policy.pointer_bar(trace.situation):.0%} between them."
    if trace.situation.calls:
        yield "Work was under way, and most messages then need no skill."
    if verdict.request.pasted:
        yield "Pasted text counted for little."


def _grounds(match: Match, request: Request, basis: str) -> str:
    typed = dict.fromkeys(word for word in request.words if not set(terms(word)).isdisjoint(match.shared))
    grounds = [_LESSONS[match.lesson]] if match.lesson else []
    if typed:
        grounds.append("it is for " + ", ".join(f'"{word}"' for word in list(typed)[:_WORDS_SHOWN]))
    elif not grounds:
        grounds.append("only words deep in its text match" if basis == "lexical" else "among the nearest in meaning")
    return "; ".join(grounds)


def _percent(probability: float) -> str:
    return "under 1%" if probability < 0.005 else f"{min(probability, 0.99):.0%}"
