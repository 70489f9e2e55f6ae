"""`jev_skill_select` and `jev_skill_select_many`: routing's ranking and questions, on demand. They load nothing."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from attrs import evolve

from hermes_switchyard import Decision, Embedder, Excerpt, JevError, Kit, Question, Reply, ToolCall, ToolError

from . import policy
from .offer import Offer, Offers
from .questions import REQUEST_CHARS, Ballot, Thresholds
from .ranking.request import read
from .ranking.router import Match, Ranking
from .ranking.situation import Situation
from .settings import Settings
from .skill import Skill

Result = Decision[Mapping[str, Any]]

_SHOWN = 5
_JUDGED_ONE_BY_ONE = 24
_EMBEDDED_ON_THE_SPOT = 64
_STEPS = 8
_STEP_BREAK = re.compile(r"[;\n。；]|[.!?,]\s|\b(?:and then|then|and also|and)\b")


def select(kit: Kit[Settings], call: ToolCall) -> Result:
    offer, described = _offer(kit, call)
    verdict = policy.judge(read(call.args["task"]), "", offer)
    ranking, given = verdict.ranking, {name: call.args.get(f"{name}_threshold") for name in Thresholds._fields}
    thresholds = Thresholds()._replace(**{name: value for name, value in given.items() if value is not None})
    common = {"candidate_count": int(offer.allowed.sum()), "thresholds": thresholds._asdict()}
    sure = bool(ranking.matches) and ranking.confidence >= max(thresholds)
    if ranking.matches and (not sure or kit.settings.automatic_skill_jev_mode == "always"):
        ballot = _ballot(kit, ranking, kit.settings.automatic_skill_recheck_top_k, described)
        try:
            if reply := _ask(kit, call, ballot.questions()):
                pick = ballot.pick(reply)
                shares = reply.choice("skill").probabilities if len(ballot.skills) > 1 else {pick.skill.name: 1.0}
                figures = _figures(pick.confidence, pick.probability, pick.needs_skill, shares)
                return _one(pick.skill, pick.shortfalls(thresholds), common | figures, reply)
        except JevError as error:
            common["hosted_error"] = error.reason
    shares = {match.skill.name: match.probability for match in ranking.matches}
    common |= _figures(ranking.confidence, ranking.confidence, min(sum(shares.values()), 1), shares)
    if not ranking.matches:
        return _one(None, [verdict.reason], common)
    needed = max((value for value in given.values() if value is not None), default=policy.LOAD)
    return _one(
        ranking.matches[0].skill, ["winning_probability_below_threshold"] * (ranking.confidence < needed), common
    )


def select_many(kit: Kit[Settings], call: ToolCall) -> Result:
    offer, described = _offer(kit, call)
    ranking = _rank_steps(offer, call.args["task"])
    scores = {match.skill.name: match.probability for match in ranking.matches}
    result: dict[str, Any] = {"candidate_count": int(offer.allowed.sum())}
    threshold, reply = call.args.get("selection_threshold", 0.8), None
    ballot = _ballot(kit, ranking, _JUDGED_ONE_BY_ONE, described)
    try:
        if scores and (answered := _ask(kit, call, ballot.fit_questions())):
            scores, reply = ballot.fits(answered), answered
    except JevError as error:
        result["hosted_error"] = error.reason
    best = _best(scores, _JUDGED_ONE_BY_ONE)
    selected = [name for name in best if scores[name] >= threshold][: int(call.args.get("max_selections", len(best)))]
    status, why = ("selected", None) if selected else ("abstained", "no_skill_met_selection_threshold")
    result |= {"status": status, "selected": selected, "abstention_reason": why}
    result["scores"] = _best(scores, len(selected) + _SHOWN)
    reason = why or ("hosted_selection" if reply else "local_match")
    return Decision(status, reason, result, {"selected": len(selected)}, reply=reply)


def _offer(kit: Kit[Settings], call: ToolCall) -> tuple[Offer, bool]:
    """The candidates, and whether the caller described them."""
    given = [{"name": item} if isinstance(item, str) else item for item in call.args.get("candidates") or ()]
    if len({item["name"] for item in given}) < len(given):
        raise ToolError("invalid_request", "candidates must have different names")
    if not any(item.get("description") for item in given):
        if (offer := kit.shared(Offers).of(call.turn)) is None:
            raise ToolError("execution_failed", "index_not_ready")
        offer = evolve(offer, situation=Situation())  # the caller has a task in mind, whatever else is under way
        names = {item["name"].lower(): offer.names.get(item["name"].lower()) for item in given}
        if not given:
            return offer, False
        if all(names.values()):
            listed = [skill.name.lower() in names for skill in offer.router.skills]
            return evolve(offer, allowed=offer.allowed & listed, names=names), False
    skills = [Skill(item["name"], item.get("description", "")) for item in given]
    return Offer.of(skills, kit.service(Embedder) if len(skills) <= _EMBEDDED_ON_THE_SPOT else None), True


def _rank_steps(offer: Offer, task: str) -> Ranking:
    """Each skill by the step of the task that it suits best."""
    whole = read(task)
    steps = [step for step in map(read, _STEP_BREAK.split(whole.ask)) if step.terms]
    requests = [whole, *steps[:_STEPS]] if len(steps) > 1 else [whole]
    verdicts = [policy.judge(request, "", offer) for request in requests]
    best: dict[str, Match] = {}
    for match in sorted((m for v in verdicts for m in v.ranking.matches), key=lambda match: -match.probability):
        best.setdefault(match.skill.name, match)
    return Ranking(
        list(best.values()), others=[skill for skill in verdicts[0].ranking.others if skill.name not in best]
    )


def _ballot(kit: Kit[Settings], ranking: Ranking, finalists: int, described: bool) -> Ballot:
    skills = [*(match.skill for match in ranking.matches), *ranking.others]
    return Ballot(skills, finalists, kit.settings.automatic_skill_hosted_detail, described)


def _ask(kit: Kit[Settings], call: ToolCall, questions: Mapping[str, Question]) -> Reply | None:
    """`None` where the task may not leave the machine."""
    if kit.settings.kept_local or call.args.get("public_or_sanitized_data_ack") is False or not kit.hosting(call.turn):
        return None
    state = {"request": Excerpt(call.args["task"], REQUEST_CHARS)}
    return kit.ask(state, questions, deadline=call.args.get("deadline_seconds", 5), turn=call.turn)


def _figures(confidence: float, winning: float, needed: float, shares: Mapping[str, float]) -> dict[str, Any]:
    figures = {"confidence": confidence, "winning_probability": winning, "needs_skill_noul": needed}
    return {name: round(figure, 3) for name, figure in figures.items()} | {"probabilities": _best(shares, _SHOWN)}


def _best(scores: Mapping[str, float], limit: int) -> dict[str, float]:
    return {name: round(scores[name], 3) for name in sorted(scores, key=lambda name: -scores[name])[:limit]}


def _one(skill: Skill | None, shortfalls: list[str], result: Mapping[str, Any], reply: Reply | None = None) -> Result:
    selected = skill.name if skill and not shortfalls else None
    status = "selected" if selected else "abstained"
    verdict = {"status": status, "selected": selected, "abstention_reason": ";".join(shortfalls) or None}
    reason = next(iter(shortfalls), "hosted_selection" if reply else "local_match")
    return Decision(status, reason, {**verdict, **result}, {"selected": int(bool(selected))}, reply=reply)
