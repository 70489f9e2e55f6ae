"""The System One wire format. Every answer is checked against the question it answers."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ...contract.endpoint import Endpoint
from ...contract.questions import (
    MAX_OPTIONS,
    MAX_REQUEST_BYTES,
    Answer,
    Choice,
    ChoiceAnswer,
    JevError,
    Noul,
    NoulAnswer,
    Question,
    Reply,
    Score,
    ScoreAnswer,
)

_ROUNDING = 0.005  # probabilities come with two decimals
_TIE = 0.0101
_IDENTIFIER = re.compile(r"[\w.:/~@+-]{1,128}", re.ASCII)


def encode(endpoint: Endpoint, state: object, questions: Mapping[str, Question]) -> bytes:
    if not questions:
        raise JevError("invalid_request")
    encoded = {name: _question(question) for name, question in questions.items()}
    return to_json({"model": endpoint.model, "state": state, "questions": encoded, **endpoint.extra_fields})


def to_json(body: object, limit: int = MAX_REQUEST_BYTES) -> bytes:
    """Keys keep their order, which is input to the model."""
    try:
        payload = json.dumps(body, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
    except ValueError:
        raise JevError("invalid_request") from None
    if len(payload) > limit:
        raise JevError("request_too_large")
    return payload


def answers(body: Mapping[str, Any], questions: Mapping[str, Question]) -> dict[str, Answer]:
    """The valid answers. One that is absent, refused or malformed is left out."""
    valid = {}
    for name, question in questions.items():
        try:
            valid[name] = _answer(question, body["answers"][name])
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
            continue
    return valid


def bill(endpoint: Endpoint, body: Mapping[str, Any], request_id: str | None) -> Reply:
    """A reply's model, id, tokens and cost. A server's words reach a receipt only if they look like an id."""
    usage = body["usage"] if isinstance(body.get("usage"), dict) else {}
    sent, received = (
        _amount(usage.get("input_tokens", usage.get("total_tokens"))),
        _amount(usage.get("output_tokens")),
    )
    cost = None if usage.get("is_byok") else _amount(usage.get("cost", body.get("cost")))
    if cost is None and sent is not None and endpoint.dollars_per_token:
        cost = sent * endpoint.dollars_per_token
    return Reply(
        {},
        provider=endpoint.name,
        model=_identifier(body.get("model")),
        request_id=_identifier(request_id or body.get("id") or body.get("request_id")),
        input_tokens=None if sent is None else int(sent),
        output_tokens=None if received is None else int(received),
        cost=cost,
    )


def _question(question: Question) -> dict[str, Any]:
    match question:
        case Choice(instructions, options) if 1 <= len(options) <= MAX_OPTIONS:
            return {"type": "choice", "instructions": instructions, "criteria": options}
        case Score(instructions, levels) if 2 <= len(levels) <= 10:
            return {"type": "score", "instructions": instructions, "criteria": levels}
        case Noul(instructions, None, None):
            return {"type": "noul", "instructions": instructions}
        case Noul(instructions, yes, no):
            return {"type": "noul", "instructions": instructions, "criteria": {"true": yes, "false": no}}
    raise JevError("invalid_request")


def _answer(question: Question, raw: Mapping[str, Any]) -> Answer:
    confidence = None if raw.get("confidence") is None else _within(raw["confidence"], 1)
    match question, raw["type"]:
        case Noul(), "noul":
            return NoulAnswer(_within(raw["noul"], 1))
        case Choice(_, options), "choice" if raw["choice"] in options:
            spread = _spread(raw.get("probabilities"), list(options))
            if not spread or spread[raw["choice"]] >= max(spread.values()) - _TIE:
                return ChoiceAnswer(raw["choice"], spread, confidence)
        case Score(_, levels), "score":
            spread = _spread(raw.get("probabilities"), [str(level) for level in range(len(levels))])
            return ScoreAnswer(_within(raw["score"], len(levels) - 1), tuple(spread.values()), confidence)
    raise ValueError("not an answer to this question")


def _spread(raw: Mapping[str, object] | None, names: Sequence[str]) -> dict[str, float]:
    """Probabilities in the question's order. Rounding error grows with the options, up to a point."""
    if raw is None or raw == {}:
        return {}
    spread = {name: _within(raw.get(name, 0), 1) for name in names}
    tolerance = min(0.1, max(0.02, _ROUNDING * len(names))) + 1e-9
    if raw.keys() - spread.keys() or abs(sum(spread.values()) - 1) > tolerance:
        raise ValueError("not a distribution over the options")
    return spread


def _within(value: object, highest: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= highest:
        raise ValueError("out of range")
    return float(value)


def _amount(value: Any) -> float | None:
    """Some gateways send numbers as strings."""
    try:
        amount = math.nan if isinstance(value, bool) else float(value)
    except (OverflowError, TypeError, ValueError):
        return None
    return amount if 0 <= amount < 1e12 else None


def _identifier(value: object) -> str | None:
    return value if isinstance(value, str) and _IDENTIFIER.fullmatch(value) else None
