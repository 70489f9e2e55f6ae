"""What this feature reads from Hermes: its deferred tools, its records of use, and a prefix to show."""

from __future__ import annotations

import copy
import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from hermes_switchyard import Internals, UsageError
from hermes_switchyard.prompt import ToolSpec

INTERNALS = Internals()
_NO_PREVIEW = "`try` shows no prefix"
_DEFINITIONS = INTERNALS.add(
    "model_tools:get_tool_definitions", "attaching a deferred tool's schema", "the model asks Hermes for it"
)
_ENABLED, _DISABLED = (
    INTERNALS.add(f"agent.agent_init:{name}", "finding an agent's deferred tools", "none is attached", attribute=True)
    for name in ("enabled_toolsets", "disabled_toolsets")
)
_PLATFORM_TOOLSETS = INTERNALS.add("hermes_cli.tools_config:_get_platform_tools", "listing your tools", _NO_PREVIEW)
_SKILL_INDEX = INTERNALS.add("agent.prompt_builder:build_skills_system_prompt", "listing your skills", _NO_PREVIEW)
_NO_COMPARISON = "`eval prefix` fails"
_PROVIDER = INTERNALS.add("hermes_cli.runtime_provider:resolve_runtime_provider", "finding your model", _NO_COMPARISON)
_CLIENT = INTERNALS.add("agent.auxiliary_client:resolve_provider_client", "calling your model", _NO_COMPARISON)

_USE = """
    WITH recent AS (
        SELECT id, source, row_number() OVER (PARTITION BY source ORDER BY started_at DESC) AS age
        FROM sessions WHERE started_at > :since AND message_count > 0
    )
    SELECT DISTINCT source, recent.id, tool_name FROM recent
    LEFT JOIN messages ON session_id = recent.id AND role = 'tool' WHERE age <= :most
"""
_SIGNS_OF_USE = ("use_count", "view_count", "patch_count", "pinned")


def all_tools(agent: object) -> list[ToolSpec]:
    """What an agent may call, the tools that Hermes keeps behind `tool_call` included."""
    return _tools(_ENABLED.of(agent), _DISABLED.of(agent), skip_tool_search_assembly=True) if agent else []


def terminal_tools(config: Mapping[str, Any], *, deferred_too: bool = False) -> list[ToolSpec]:
    """What a conversation in the terminal would be sent, apart from MCP servers, which are not started."""
    toolsets = _PLATFORM_TOOLSETS.find()
    if toolsets is None or _DEFINITIONS.find() is None:  # importing it registers the tools
        return []
    return _tools(sorted(toolsets(copy.deepcopy(dict(config)), "cli")), None, skip_tool_search_assembly=deferred_too)


def skill_index(tools: Iterable[ToolSpec]) -> str:
    build = _SKILL_INDEX.find()
    return str(build(available_tools={tool.name for tool in tools})) if build else ""


def main_model(model: str) -> Callable[..., Any]:
    """Chat completions with the user's own model, whatever its wire format. It never falls back to another."""
    try:
        route = _PROVIDER.find()(target_model=model)
        address = {"explicit_base_url": route.get("base_url"), "explicit_api_key": route.get("api_key")}
        client, name = _CLIENT.find()(route["provider"], model, api_mode=route.get("api_mode"), **address)
        return partial(client.chat.completions.create, model=name)
    except Exception as error:  # Hermes raises several kinds, and gives `None` for a provider with no key
        raise UsageError(f"Hermes has no working provider for {model}: see `hermes model`. ({error})") from error


def _tools(enabled: object, disabled: object, **options: bool) -> list[ToolSpec]:
    define = _DEFINITIONS.loaded()
    declared = (
        define(enabled_toolsets=enabled, disabled_toolsets=disabled, quiet_mode=True, **options) if define else []
    )
    functions = (tool["function"] for tool in declared)
    return [ToolSpec(own["name"], own.get("description") or "", own.get("parameters") or {}) for own in functions]


def tools_used(home: Path, *, since: float, most: int) -> dict[str, list[set[str]]]:
    """For each platform, the tools called in each of its latest conversations."""
    used: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    try:
        with closing(sqlite3.connect(f"{(home / 'state.db').resolve().as_uri()}?mode=ro", uri=True)) as database:
            for platform, session, tool in database.execute(_USE, {"since": since, "most": most}):
                used[platform][session].update([tool] if tool else [])
    except sqlite3.Error:
        return {}
    return {platform: list(sessions.values()) for platform, sessions in used.items()}


def unused_stock_skills(home: Path) -> set[str]:
    """Those that came with Hermes or from its official catalog. If their use cannot be read, none."""
    folder = home / "skills"
    try:
        stock = {line.partition(":")[0].strip() for line in _text(folder / ".bundled_manifest").splitlines()}
        installed = json.loads(_text(folder / ".hub" / "lock.json") or "{}").get("installed", {})
        stock |= {name for name, entry in installed.items() if entry.get("source", "official") == "official"}
        usage = json.loads(_text(folder / ".usage.json") or "{}")
        used = {name for name, record in usage.items() if any(map(record.get, _SIGNS_OF_USE))}
        return stock - used - {name for name, record in usage.items() if record.get("created_by") == "agent"}
    except (OSError, ValueError, AttributeError, RecursionError):
        return set()


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig") if path.exists() else ""
