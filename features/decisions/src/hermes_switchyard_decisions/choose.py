"""`jev_decide`, `jev_rank` and `jev_verify`: one choice each."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from hermes_switchyard import Choice, ChoiceAnswer, Kit, ToolCall, ToolError, VerificationPassed

from .asking import Asking, Result

# Jev leans towards the first option, so the one that ends the work comes last.
_VERDICTS = {
    "RETRY": "The approach is sound, but this attempt failed or the evidence does not show that it worked",
    "REPLAN": "The approach itself is wrong, so trying it again will not help",
    "ESCALATE": "A person must decide, grant access or accept a risk before the work can go on",
    "PASS": "The evidence shows that every requirement is met",
}


def jev_decide(kit: Kit[Any], call: ToolCall) -> Result:
    choices, criteria = call.args["choices"], call.args.get("criteria", {})
    if criteria.keys() - set(choices):
        raise ToolError("invalid_request", "criteria describes something that is not in choices")
    asking = Asking(kit, call)
    answer = _choose(asking, call, "choices", {choice: criteria.get(choice) for choice in choices})
    return asking.result("decided", "asked", _shown(answer), options=len(choices))


def jev_rank(kit: Kit[Any], call: ToolCall) -> Result:
    items, asking = call.args["items"], Asking(kit, call)
    answer = _choose(asking, call, "items", items)
    ranking = [{"label": label, "probability": answer.probabilities.get(label)} for label in ranked(answer, [*items])]
    return asking.result("ranked", "asked", {**_shown(answer), "ranking": ranking}, options=len(items))


def jev_verify(kit: Kit[Any], call: ToolCall) -> Result:
    asking = Asking(kit, call)
    answer = _choose(asking, call, "verdict", _VERDICTS)
    if answer.choice == "PASS":
        kit.announce(VerificationPassed(call.turn.conversation))
    return asking.result(answer.choice.lower(), "asked", _shown(answer))


def ranked(answer: ChoiceAnswer, options: list[str]) -> list[str]:
    """Best first. Behind the leaders probabilities round to 0, and those options keep the order given."""
    return sorted(options, key=lambda option: (option != answer.choice, -answer.probabilities.get(option, 0)))


def _choose(asking: Asking, call: ToolCall, name: str, options: Mapping[str, Any]) -> ChoiceAnswer:
    return asking.ask(call.args["state"], {name: Choice(call.args["instructions"], options)}).choice(name)


def _shown(answer: ChoiceAnswer) -> dict[str, Any]:
    return {"value": answer.choice, "confidence": answer.confidence, "probabilities": dict(answer.probabilities)}
