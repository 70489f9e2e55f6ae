"""`jev_model_route`: rule models out on the device, then recommend the cheapest that Jev thinks can do the task."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hermes_switchyard import Excerpt, JevError, Kit, Noul, ToolCall, ToolError

from .asking import Asking, Result

FIT_THRESHOLD = 0.8
TASK_CHARS = 20_000

Model = Mapping[str, Any]

# A requirement, the model's field that must meet it, the test, and the reason if it does not.
_RULES = (
    ("data_classes", "data_classes_allowed", lambda need, has: set(need) <= set(has), "data_class_not_allowed"),
    ("tool_capabilities", "tool_capabilities", lambda need, has: set(need) <= set(has), "tool_capability_missing"),
    ("context_limit", "context_limit", lambda need, has: need <= has, "context_limit_too_small"),
)


def jev_model_route(kit: Kit[Any], call: ToolCall) -> Result:
    models, asking = call.args["candidates"], Asking(kit, call)
    if has_duplicates(models):
        raise ToolError("invalid_request", "candidates: each id must be different")
    try:
        route = recommend(asking, models, call.args)
    except JevError as error:
        raise asking.error(error) from None
    return recorded(asking, route)


def has_duplicates(models: Sequence[Model]) -> bool:
    return len({model["id"] for model in models}) < len(models)


def exclusions(model: Model, requirements: Mapping[str, Any]) -> Iterator[str]:
    """Why `model` cannot be used, whatever Jev thinks of it. What it does not declare, it does not meet."""
    if not model.get("approved"):
        yield "not_approved"
    if model.get("cost") is None or not math.isfinite(model["cost"]):
        yield "missing_cost"
    elif not model["cost"] <= requirements.get("budget", math.inf):
        yield "over_budget"
    generation = requirements.get("registry_generation")
    if generation is not None and str(model.get("registry_generation")) != str(generation):
        yield "stale_registry"
    for requirement, field, meets, reason in _RULES:
        if need := requirements.get(requirement):
            if field not in model:
                yield f"missing_{field}"
            elif not meets(need, model[field]):
                yield reason


def recommend(asking: Asking, models: Sequence[Model], args: Mapping[str, Any]) -> dict[str, Any]:
    reasons = {model["id"]: list(exclusions(model, args.get("requirements", {}))) for model in models}
    eligible = [model for model in models if not reasons[model["id"]]]
    fit = _fit(asking, args["task"], eligible) if eligible else {}
    threshold = args.get("capability_fit_threshold", FIT_THRESHOLD)
    qualified = [model for model in eligible if fit[model["id"]] >= threshold]

    abstention = None
    if not eligible:
        stale = all("stale_registry" in found for found in reasons.values())
        abstention = "stale_registry" if stale else "no_eligible_candidates"
    elif not qualified:
        abstention = "no_candidate_met_capability_fit_threshold"
    return {
        "status": "abstained" if abstention else "selected",
        "selected": min(qualified, key=lambda model: model["cost"])["id"] if qualified else None,
        "applied": False,
        "abstention_reason": abstention,
        "eligible_candidates": [model["id"] for model in eligible],
        "qualified_candidates": [model["id"] for model in qualified],
        "capability_fit_scores": fit,
        "excluded_candidates": [{"id": name, "reasons": found} for name, found in reasons.items() if found],
    }


def recorded(asking: Asking, route: Mapping[str, Any]) -> Result:
    reason = route["abstention_reason"] or "cheapest_fit"
    counts = {kind: len(route.get(f"{kind}_candidates", ())) for kind in ("eligible", "qualified", "excluded")}
    return asking.result(route["status"], reason, route, **counts)


def _fit(asking: Asking, task: str, models: Sequence[Model]) -> dict[str, float]:
    """One question each, since several may fit. Jev sees descriptions only: no cost, account or policy."""
    questions = {
        model["id"]: Noul(f"Is the model described here capable of doing `task` well? {model['description']}")
        for model in models
    }
    reply = asking.ask({"task": Excerpt(task, TASK_CHARS)}, questions)
    return {name: reply.noul(name) for name in questions}
