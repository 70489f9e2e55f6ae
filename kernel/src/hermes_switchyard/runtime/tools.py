"""Features' tools as Hermes sees them: a lean schema, and a handler that validates, records and never raises."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..contract.contributions import Tool, ToolError
from ..contract.deadline import Deadline
from ..contract.decisions import Decision
from ..contract.events import ToolCall
from ..contract.questions import JevError
from .containment import failure
from .ledger import note

if TYPE_CHECKING:
    from jsonschema import ValidationError

    from .profile import Profile

# Schemas are paid for on every request, and a broken bound is explained in the error.
_UNADVERTISED = frozenset(
    {
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
    }
    | {
        "minProperties",
        "maxProperties",
        "uniqueItems",
        "pattern",
        "propertyNames",
        "if",
        "then",
        "else",
        "allOf",
    }
)
_HIDDEN = "x-hidden"
_JEV_CODES = {
    **dict.fromkeys(("request_too_large", "request_too_deep", "invalid_request"), "invalid_request"),
    **{code: code for code in ("ack_required", "invalid_response")},
}


def offered(profile: Profile) -> dict[str, tuple[str, Tool]]:
    """The profile's tools by name, each with its feature."""
    return {tool.name: (feature, tool) for feature, tools in profile.calls.gather("tools") for tool in tools}


def is_available(profile: Profile, name: str) -> bool:
    feature, tool = offered(profile).get(name, ("", None))
    if tool is None or not profile.calls.is_live(feature):
        return False
    return tool.available is None or bool(tool.available(profile.kit(feature)))


def schema(tool: Tool) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "parameters": _advertised(tool.parameters)}


def run(profile: Profile, call: ToolCall) -> str:
    clock = Deadline(0)
    feature, tool = offered(profile).get(call.name, ("", None))
    if tool is None or not profile.calls.is_live(feature):
        return json.dumps(_error("tool_unavailable", f"{call.name} is switched off in this profile"))
    decision = _decide(profile, feature, tool, call)
    receipt = profile.record(feature, call.name, decision, call.turn, clock.elapsed_ms)
    provenance: dict[str, Any] = {"receipt_id": receipt.id, "tier": receipt.tier, "model": receipt.model}
    provenance["latency_ms"] = round(receipt.latency_ms, 1)
    if reply := decision.reply:
        usage = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens, "cost": reply.cost}
        provenance |= {"provider": reply.provider, "request_id": reply.request_id, "usage": usage}
    result = dict(decision.effect or {})
    result |= {key: value for key, value in provenance.items() if key not in result}
    text = json.dumps(result, ensure_ascii=False, default=str).encode(errors="replace").decode()
    if tool.restores:
        note(call.turn, "result", text, {feature: len(text)}, extra_call=True)
    return text


def _decide(profile: Profile, feature: str, tool: Tool, call: ToolCall) -> Decision[Mapping[str, Any]]:
    try:
        _validate(tool, call.args)
        return tool.run(profile.kit(feature), call)
    except ToolError as error:
        return Decision("failed", error.code, _error(error.code, error.reason) | error.extra)
    except JevError as error:
        return Decision("failed", error.reason, _error(_JEV_CODES.get(error.reason, "execution_failed"), error.reason))
    except Exception as error:
        fault = failure(feature, call.name, error)
        return Decision("failed", fault.reason, _error("plugin_error", type(error).__name__), fault.detail)


def _error(code: str, reason: str) -> dict[str, Any]:
    return {"status": "error", "error": {"code": code, "reason": reason}}


def _validate(tool: Tool, args: Mapping[str, Any]) -> None:
    from jsonschema import Draft202012Validator, exceptions

    errors = Draft202012Validator(tool.parameters).iter_errors(args)
    if first := next(errors, None):
        raise ToolError("invalid_request", _explain(exceptions.best_match([first])))


def _explain(error: ValidationError) -> str:
    """Name the field and the rule. The library's own message quotes the value, which may be huge or secret."""
    field = error.json_path.removeprefix("$").removeprefix(".")
    if error.validator in ("required", "additionalProperties", "dependentRequired"):
        return f"{field}: {error.message[:200]}" if field else error.message[:200]
    return f"{field or 'arguments'} must satisfy {error.validator} {json.dumps(error.validator_value)[:200]}"


def _advertised(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_advertised(item) for item in schema]
    if not isinstance(schema, Mapping):
        return schema
    shown = {}
    for key, value in schema.items():
        if key == "properties":
            shown[key] = {name: _advertised(field) for name, field in value.items() if not field.get(_HIDDEN)}
        elif key not in _UNADVERTISED and (key, value) != ("additionalProperties", False):
            shown[key] = _advertised(value)
    return shown
