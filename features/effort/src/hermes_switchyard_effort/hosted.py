"""The two questions that Jev is asked about a turn the device is unsure of."""

from __future__ import annotations

from collections.abc import Mapping

from hermes_switchyard import Choice, Noul, Question, Reply

from .verdict import Need, Verdict

REQUEST_CHARS = 1_200
UNANSWERED = Verdict("keep", "kept_requested_on_jev_failure")

QUESTIONS: Mapping[str, Question] = {
    "level": Choice(
        "How much reasoning does an assistant need to handle `request` well?",
        {  # Jev leans to the first option, so that is the safe one
            "high": "Debugging, design, proof or other hard work, or a message that relies on earlier ones",
            "medium": "A bounded, routine task of a few steps, such as a short text, function or explanation",
            "low": "Small talk, a simple fact, a single look-up or a tiny edit",
        },
    ),
    "stakes": Noul(
        "Could a mistake in handling `request` do real harm?",
        yes="It bears on live systems, stored data, money, access, health or the law, or sends something to others",
        no="A mistake would be cheap and easy to put right",
    ),
}

_NEEDS: Mapping[str, Need] = {"low": "low", "medium": "medium"}
_SURE = 0.6


def verdict_of(reply: Reply, ease: float) -> Verdict:
    level, stakes = reply.choice("level"), reply.noul("stakes")
    if stakes >= 0.5:
        return Verdict("keep", "kept_requested_high_stakes", ease, jev_ms=reply.latency_ms)
    sure = level.probability >= _SURE or not level.probabilities
    return Verdict(_NEEDS.get(level.choice, "keep") if sure else "keep", "jev_selected", ease, jev_ms=reply.latency_ms)
