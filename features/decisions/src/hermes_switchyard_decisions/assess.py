"""`jev_assess`: any number of typed questions about one state."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from hermes_switchyard import Answer, Choice, ChoiceAnswer, JevError, Kit, Noul, Question, Score, ScoreAnswer, ToolCall

from .asking import Asking, Result


def jev_assess(kit: Kit[Any], call: ToolCall) -> Result:
    questions = {name: _question(asked) for name, asked in call.args["questions"].items()}
    asking = Asking(kit, call)

    def answered() -> dict[str, Any]:
        answers = asking.reply.answers if asking.reply else {}
        return {name: _shown(answers[name], questions[name]) for name in questions if name in answers}

    try:
        asking.ask(call.args["state"], questions)
    except JevError as error:
        raise asking.error(error, answers=answered()) from None
    return asking.result("answered", "asked", {"answers": answered()}, questions=len(questions))


def _question(asked: Mapping[str, Any]) -> Question:
    instructions, criteria = asked["instructions"], asked.get("criteria") or {}
    if asked["type"] == "choice":
        return Choice(instructions, criteria if isinstance(criteria, Mapping) else dict.fromkeys(criteria))
    if asked["type"] == "score":
        return Score(instructions, list(criteria))
    return Noul(instructions, criteria.get("true"), criteria.get("false"))


def _shown(answer: Answer, question: Question) -> dict[str, Any]:
    """In System One's own shape."""
    if isinstance(answer, ChoiceAnswer):
        spread = dict(answer.probabilities)
        return {"type": "choice", "choice": answer.choice, "confidence": answer.confidence, "probabilities": spread}
    if isinstance(answer, ScoreAnswer):
        return {
            "type": "score",
            "score": answer.score,
            "confidence": answer.confidence,
            "probabilities": dict(enumerate(answer.probabilities)),
            "legend": dict(enumerate(question.levels if isinstance(question, Score) else ())),
        }
    return {"type": "noul", "noul": answer.noul}
