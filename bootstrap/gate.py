"""While the kernel or a feature cannot run, ask in place of a gate that the user turned on."""

from __future__ import annotations

import os
import uuid
from typing import Any

from . import choices

_READS = frozenset({"clarify", "read_file", "search_files", "skill_view", "skills_list", "web_extract", "web_search"})
_OFF = ("none", "false", "off", "no", "0")


def stand_in(ctx: Any, features: list[str] | None, advice: str) -> None:
    """For the gates that the checkout declares for `features`, or for all."""
    offers = {name: offer for name, offer in choices.offers().items() if features is None or name in features}
    gates = [(name, setting) for name, offer in offers.items() for setting in offer.gates]

    def ask(tool_name: str = "", **_event: object) -> dict[str, str] | None:
        if tool_name in _READS or not _is_on(gates):
            return None
        message = f"Switchyard's gate is not running, so this {tool_name} call was not checked. {advice}"
        if _nobody_would_answer(ctx):
            return {"action": "block", "message": message}
        return {"action": "approve", "message": message, "rule_key": f"switchyard:once:{uuid.uuid4()}"}

    if gates and _is_on(gates):
        ctx.register_hook("pre_tool_call", ask)


def _is_on(gates: list[tuple[str, str]]) -> bool:
    """As in the kernel, any value but a clear "off" counts as on."""
    from hermes_cli.config import load_config

    settings = _at(load_config(), "plugins", "entries", "hermes-switchyard", "settings")
    return any(
        str(settings.get(setting)).lower() not in _OFF
        and str(_at(settings, "features").get(feature)).lower() not in ("false", "off", "shadow")
        for feature, setting in gates
    )


def _at(table: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}


def _nobody_would_answer(ctx: Any) -> bool:
    """Under `chat -q`, an approval prompt waits 60 s for nobody. A Hermes that marks such runs answers it itself."""
    if os.environ.get("HERMES_SINGLE_QUERY_SESSION") or os.environ.get("HERMES_YOLO_MODE"):
        return False
    has_cli = getattr(getattr(ctx, "_manager", None), "_cli_ref", None) is not None
    return bool(os.environ.get("HERMES_INTERACTIVE")) and not has_cli
