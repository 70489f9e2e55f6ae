"""What Jev is asked about skills, and what its answers come to. Turns and tools ask the same."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from attrs import frozen

from hermes_switchyard import MAX_OPTIONS, Choice, Excerpt, JevError, Noul, Question, Reply

from .catalog.files import read_skill
from .skill import Skill

REQUEST_CHARS = 4_000

_DESCRIPTION_CHARS = 400
_EXCERPT_CHARS = 1_200
_FITS = 0.6


class Thresholds(NamedTuple):
    choice_confidence: float = 0.8
    needs_skill: float = 0.8
    winning_probability: float = 0.8


class Pick(NamedTuple):
    skill: Skill
    probability: float
    confidence: float
    needs_skill: float
    fit: float | None
    """`None` if the skill was no finalist."""

    def shortfalls(self, thresholds: Thresholds) -> list[str]:
        figures = Thresholds(self.confidence, self.needs_skill, self.probability)
        pairs = zip(Thresholds._fields, figures, thresholds, strict=True)
        missed = [f"{name}_below_threshold" for name, figure, threshold in pairs if figure < threshold]
        return missed + ["fit_below_threshold"] * (self.fit is not None and self.fit < _FITS)

    @property
    def is_convincing(self) -> bool:
        """The device's finalist that Jev confirms needs less than a skill that Jev alone picked."""
        return not self.shortfalls(Thresholds() if self.fit is None else Thresholds(0, 0.5, 0.5))


@frozen
class Ballot:
    skills: Sequence[Skill]
    """Best first, since Jev leans to the first option. Past its limit, the rest are left off."""
    finalists: int
    detail: str
    """How much of a finalist may be sent: `names`, `descriptions` or `excerpt`."""
    described: bool = False
    """The caller wrote these descriptions for Jev, so all of them go."""

    def questions(self) -> dict[str, Question]:
        options = {
            skill.name: Excerpt(skill.description, _DESCRIPTION_CHARS // 2) if self.described else None
            for skill in self.skills[:MAX_OPTIONS]
        }
        needed = Noul(
            "Does `request` ask for a task that a written procedure or a particular tool would help to carry out?",
            yes="It asks for something to be done, made, fetched or fixed.",
            no="It is conversation, or a question that general knowledge answers.",
        )
        choice = Choice("Which of these skills is the best one for carrying out `request`?", options)
        return {**({"skill": choice} if len(options) > 1 else {}), "needs_skill": needed, **self.fit_questions()}

    def fit_questions(self) -> dict[str, Question]:
        question = "Is this skill meant for the task in `request`, or for a part of it? A shared word is not enough."
        finalists = self.skills[: self.finalists]
        return {f"fit_{at}": Noul({"question": question, **self._card(skill)}) for at, skill in enumerate(finalists)}

    def fits(self, reply: Reply) -> dict[str, float]:
        return {skill.name: reply.noul(f"fit_{at}") for at, skill in enumerate(self.skills[: self.finalists])}

    def pick(self, reply: Reply) -> Pick:
        needs_skill, fits = reply.noul("needs_skill"), self.fits(reply)
        if len(self.skills) == 1:
            return Pick(self.skills[0], 1.0, 1.0, needs_skill, fits[self.skills[0].name])
        answer = reply.choice("skill")
        skill = next((skill for skill in self.skills if skill.name == answer.choice), None)
        if skill is None:  # redaction changed its name
            raise JevError("invalid_response")
        confidence = answer.probability if answer.confidence is None else answer.confidence
        return Pick(skill, answer.probability, confidence, needs_skill, fits.get(skill.name))

    def _card(self, skill: Skill) -> dict[str, Any]:
        card: dict[str, Any] = {"skill": skill.name}
        if self.described or self.detail != "names":
            card["description"] = Excerpt(skill.description, _DESCRIPTION_CHARS)
        if self.detail == "excerpt" and skill.path and (whole := read_skill(skill.path)):
            card["opening"] = Excerpt(whole.body, _EXCERPT_CHARS)
        return card
