"""Routing one turn: from the device's verdict, and Jev's if it is asked, to what is put after the message."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from attrs import evolve, frozen

from hermes_switchyard import AddContext, Decision, HostedRanker, Inquiry, Kit, Reply, Turn

from . import _hermes, delivery, follow_ups, history, mentions, policy
from .catalog.library import Library
from .explanation import Trace
from .learning import teaching
from .learning.teaching import Episode, Episodes
from .loading import NotLoadedError, load
from .offer import Offer, Offers
from .policy import Verdict
from .questions import REQUEST_CHARS, Ballot
from .ranking import hosted
from .ranking.request import Request, read
from .ranking.router import Ranking
from .settings import Settings
from .skill import Skill

_SURE_WITHOUT_JEV = ("explicit_override", "follow_up", "trivial_turn")


def decide(kit: Kit[Settings], turn: Turn) -> Decision[AddContext] | Inquiry:
    if not kit.settings.describes(turn):
        return Decision("skipped", "platform_not_listed")
    if turn.invokes_skill:
        return Decision("skipped", "explicit_override")
    if not turn.accepts_context:
        return Decision("not_delivered", "message_has_images" if turn.has_images else "message_merged")
    request = read(turn.request)
    previous = next((text for text in turn.earlier_requests if not mentions.corrects_routing(text)), "")
    if policy.needs_no_catalog(request, previous):
        return Decision("skipped", "trivial_turn" if turn.request else "empty_task")
    if (offer := kit.shared(Offers).of(turn)) is None:
        return Decision("skipped", "index_not_ready")
    if not kit.settings.kept_local and (ranker := kit.service(HostedRanker)):
        offer = evolve(offer, second_opinion=partial(_ask_ranker, ranker, kit.settings, turn, request))
    verdict = policy.judge(request, previous, offer)
    trace = turn.state(Trace)
    trace.verdict, trace.situation = verdict, offer.situation
    _remember(kit, turn, request, verdict)
    return _Routing(kit, turn, offer, request, verdict).decide()


def _ask_ranker(
    ranker: HostedRanker,
    settings: Settings,
    turn: Turn,
    current: Request,
    request: Request,
    ranking: Ranking,
    skills: Sequence[Skill],
) -> Ranking:
    if request is not current:  # only the current message may leave, never the one that it follows on from
        return ranking
    skills = [skill for skill in skills if skill.name not in ranking.ruled_out]
    similarities = ranker.rank(turn, [skill.summary for skill in skills], settings.automatic_skill_deadline_seconds)
    return hosted.blend(ranking, skills, similarities) if similarities else ranking


def _remember(kit: Kit[Settings], turn: Turn, request: Request, verdict: Verdict) -> None:
    """Note which request a lesson would be about. For a correction or a follow-up, that is the one before."""
    if mentions.corrects_routing(request.ask):
        named = verdict.ranking.matches[0].skill.name if verdict.reason == "explicit_override" else ""
        teaching.learn_from_correction(kit, turn, named)
    elif verdict.request:
        episodes = Episodes.of(turn.conversation)
        goes_on = episodes.latest if follow_ups.follows_on(request) and verdict.reason != "local_match" else None
        episodes.latest = Episode(turn.id, goes_on.request if goes_on else verdict.request)


@frozen(slots=False)
class _Routing:
    kit: Kit[Settings]
    turn: Turn
    offer: Offer
    request: Request
    verdict: Verdict

    def decide(self) -> Decision[AddContext] | Inquiry:
        settings, verdict = self.kit.settings, self.verdict
        skills = [match.skill for match in verdict.ranking.matches]
        if verdict.action != "nothing" and skills[0].name in self._present:
            return self._decision("skipped", "already_loaded", skill=skills[0].name)
        if not self._wants_jev():
            return self._on_device()
        kept_local = self._why_kept_local()
        if not kept_local:  # a load has side effects, so one that Jev may overrule is not made in advance
            fallback = self._point(skills[:1] if verdict.action == "load" else verdict.pointers, verdict.reason)
        else:
            fallback = self._on_device()
            if settings.kept_local or verdict.action == "load":
                return evolve(fallback, detail={**fallback.detail, "kept_local": kept_local})
        finalists, detail = settings.automatic_skill_recheck_top_k, settings.automatic_skill_hosted_detail
        ballot = Ballot([*skills, *verdict.ranking.others], finalists, detail)
        deadline = settings.automatic_skill_deadline_seconds
        return Inquiry(ballot.questions(), partial(self._finish, ballot), fallback, REQUEST_CHARS, deadline)

    def _wants_jev(self) -> bool:
        if self.verdict.action == "unsure":
            return True
        has_candidates = bool(self.verdict.ranking.matches) and self.verdict.reason not in _SURE_WITHOUT_JEV
        return has_candidates and self.kit.settings.automatic_skill_jev_mode == "always"

    def _why_kept_local(self) -> str:
        if self.kit.settings.kept_local:
            return self.kit.settings.kept_local
        hosting = self.kit.hosting(self.turn)
        return "" if hosting else hosting.reason

    def _on_device(self) -> Decision[AddContext]:
        if self.verdict.action == "load":
            return self._load(self.verdict.ranking.matches[0].skill, self.verdict.reason)
        return self._point(self.verdict.pointers, self.verdict.reason)

    def _finish(self, ballot: Ballot, reply: Reply) -> Decision[AddContext]:
        pick = ballot.pick(reply)
        if not pick.is_convincing:
            return self._decision("nothing", "hosted_abstention", needs_skill=pick.needs_skill)
        if pick.skill.name in self._present:
            return self._decision("skipped", "already_loaded", skill=pick.skill.name)
        return self._load(pick.skill, "hosted_selection")

    def _load(self, skill: Skill, reason: str) -> Decision[AddContext]:
        kit, mandatory = self.kit, self.kit.settings.automatic_skill_mandatory_skills
        if not kit.settings.loads:
            return self._point([skill], reason)
        if mandatory and skill.name not in mandatory and reason != "explicit_override":
            return self._point([skill], "mandatory_conflict")
        rehearsal = kit.shadow or kit.shared(Library).on_trial
        try:
            contested = skill.name in self.offer.contested
            loaded, counted = load(kit, skill, self.turn.conversation.id, rehearsal=rehearsal, contested=contested)
        except NotLoadedError as error:
            if error.reason == "load_failed" and contested:  # a pointer would lead to the same refusal
                return self._decision("nothing", error.reason)
            return self._point([skill], error.reason)
        return evolve(
            self._decision("loaded", reason, skill=skill.name),
            effect=AddContext(partial(self._render, skill, loaded)),
            amounts={"skills_loaded": 1},
            line=delivery.line(skill) if kit.settings.automatic_skill_show_loads else "",
            on_applied=partial(self._note_load, skill, count=not (counted or rehearsal)),
        )

    def _note_load(self, skill: Skill, *, count: bool) -> None:
        Episodes.of(self.turn.conversation).offer(self.turn.id, loaded=skill.name)
        if count:
            self.kit.background(partial(_hermes.count_use, skill.name))

    def _render(self, skill: Skill, loaded: delivery.Loaded, room: int) -> str | Decision[Any]:
        others = self._fresh([other for other in self.verdict.pointers if other != skill])
        also = f"\n{delivery.pointers(others)}" if others and self.verdict.action == "load" else ""
        text = delivery.render(loaded, self.request.ask, room - len(also))
        return text + also if text else self._point([skill], "rules_do_not_fit")

    def _point(self, skills: Sequence[Skill], reason: str) -> Decision[AddContext]:
        if not skills:
            return self._decision("nothing", reason)
        if not self._can_open_skills:
            return self._decision("nothing", "skill_view_unavailable")
        fresh = self._fresh(skills)
        if skills[0] not in fresh:  # the rest, without the best, would mislead
            return self._decision("skipped", "already_suggested")
        names = [skill.name for skill in fresh]
        return evolve(
            self._decision("suggested", reason, skills=names),
            effect=AddContext(delivery.pointers(fresh)),
            amounts={"pointer_turns": 1},
            on_applied=partial(Episodes.of(self.turn.conversation).offer, self.turn.id, pointed=names),
        )

    def _fresh(self, skills: Sequence[Skill]) -> list[Skill]:
        known = self._present | history.recently_pointed_to(self.turn.history)
        return [skill for skill in skills if skill.name not in known and self._can_open_skills]

    @cached_property
    def _can_open_skills(self) -> bool:
        tools = _hermes.tools_of(self.turn)
        return not tools or "skill_view" in tools.names

    def _decision(self, outcome: str, reason: str, **detail: Any) -> Decision[AddContext]:
        ranking = self.verdict.ranking
        if ranking.matches:
            detail |= {"confidence": round(ranking.confidence, 2), "ranked_by": ranking.basis}
        return Decision(outcome, reason, detail=detail)

    @cached_property
    def _present(self) -> set[str]:
        preloaded = history.loaded_by_hermes(f"{_hermes.system_prompt(self.turn)}\n{self.turn.message}")
        return history.skills_in(self.turn.history).union(preloaded)
