"""`jev_model_route_approved`: the same routing, over the models that the operator listed in the settings."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from jsonschema import Draft202012Validator

from hermes_switchyard import JevError, Kit, ToolCall

from .asking import Asking, Result
from .model_route import has_duplicates, recommend, recorded
from .settings import Settings
from .tools import MODEL

_ADDRESS = ("provider", "model", "account")
_RECORD = Draft202012Validator(
    {
        **MODEL,
        "required": ["id", "provider", "model"],
        "properties": MODEL["properties"] | {"model": {"type": "string"}},
    }
)


def jev_model_route_approved(kit: Kit[Settings], call: ToolCall) -> Result:
    settings, asking = kit.settings, Asking(kit, call)
    if fault := _fault(settings):
        return recorded(asking, _declined("invalid_registry", "invalid_registry") | {"problem": fault})
    if datetime.fromisoformat(settings.approved_model_registry_valid_until) <= datetime.now(UTC):
        return recorded(asking, _declined("stale_registry", "registry_expired"))

    version = settings.approved_model_registry_version
    models = [
        {"description": record["model"], "registry_generation": version, **record}
        for record in settings.approved_model_registry
    ]
    try:
        route = recommend(asking, models, call.args)
    except JevError as error:
        if asking.objection:
            raise
        status = "invalid_response" if error.reason == "invalid_response" else "provider_unavailable"
        return recorded(asking, _declined(status, error.reason))

    if route["selected"]:
        record = next(model for model in models if model["id"] == route["selected"])
        route["recommendation"] = {key: record.get(key) for key in ("id", *_ADDRESS)}
    elif route["abstention_reason"] == "stale_registry":
        route["status"] = "stale_registry"
    elif not route["eligible_candidates"] and any(
        excluded["reasons"] == ["over_budget"] for excluded in route["excluded_candidates"]
    ):
        route["status"] = "budget_exhausted"
    return recorded(asking, route | {"registry_version": version})


def _fault(settings: Settings) -> str | None:
    records = settings.approved_model_registry
    if not records:
        return "approved_model_registry is empty"
    for number, record in enumerate(records):
        if error := next(_RECORD.iter_errors(record), None):
            return f"approved_model_registry[{number}]{error.json_path[1:]}: {error.message[:200]}"
    if has_duplicates(records):
        return "approved_model_registry repeats an id"
    if not settings.approved_model_registry_version:
        return "approved_model_registry_version is not set"
    try:
        zoned = datetime.fromisoformat(settings.approved_model_registry_valid_until).tzinfo is not None
    except ValueError:
        zoned = False
    return None if zoned else "approved_model_registry_valid_until must be ISO 8601 with a time zone"


def _declined(status: str, reason: str) -> dict[str, Any]:
    return {"status": status, "selected": None, "applied": False, "abstention_reason": reason}
