"""All that routing takes from Hermes's internals. Each use does without what this Hermes has not got."""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hermes_switchyard import Turn, find_in_hermes

Render = Callable[[str, Path, str, dict[str, Any]], str]
"""Takes a body, its folder, the session's id and the `skills` settings."""

_PRELOADED = re.compile(r'\[IMPORTANT: The user launched this \w+ session with the "([^"]+)" skill')


class Tools(NamedTuple):
    names: frozenset[str]
    toolsets: frozenset[str]


class Agent(NamedTuple):
    tools: Tools | None = None
    """`None` if they are not known."""
    preloaded: frozenset[str] = frozenset()
    """The skills that `hermes -s NAME` put in its system prompt."""


def skill_roots(home: Path) -> list[str]:
    roots = find_in_hermes("agent.skill_utils", "get_all_skills_dirs")
    return [str(root) for root in (roots() if roots else [home / "skills"])]


def disabled_skills(platform: str) -> frozenset[str]:
    disabled = find_in_hermes("agent.skill_utils", "get_disabled_skill_names")
    return frozenset(disabled(platform or None) if disabled else ())


def runs_here(conditions: Mapping[str, Any]) -> bool:
    checks = (find_in_hermes("agent.skill_utils", f"skill_matches_{what}") for what in ("platform", "environment"))
    return all(check(conditions) for check in checks if check)


def running_agent(turn: Turn) -> Agent:
    """Hermes's own record of tool names is a last resort: it is of the agent built last, in a gateway anyone's."""
    agent = turn.agent
    preloaded = frozenset(_PRELOADED.findall(getattr(agent, "ephemeral_system_prompt", None) or ""))
    built_last = getattr(sys.modules.get("model_tools"), "_last_resolved_tool_names", None) or None
    names = getattr(agent, "valid_tool_names", built_last)
    if names is None or not (toolset_of := find_in_hermes("model_tools", "get_toolset_for_tool")):
        return Agent(None, preloaded)
    return Agent(Tools(frozenset(names), frozenset(filter(None, map(toolset_of, names)))), preloaded)


def renderer() -> Render | None:
    """The step of Hermes's loader that fills in a skill's template variables."""
    render: Render | None = find_in_hermes("agent.skill_preprocessing", "preprocess_skill_content")
    return render


def would_ask_for_secrets(front_matter: Mapping[str, Any]) -> bool:
    """`skill_view` prompts for a skill's missing keys, which is no way to answer a message that never named it."""
    names = ("_get_required_environment_variables", "_is_env_var_persisted")
    required, is_set = (find_in_hermes("tools.skills_tool", name) for name in names)
    if not (required and is_set):
        return "required_environment_variables" in front_matter
    return any(not entry.get("optional") and not is_set(entry["name"]) for entry in required(dict(front_matter)))


def count_use(name: str) -> None:
    """As `skill_view` does. Hermes archives skills that go unused."""
    time.sleep(0.05)  # by then the request is out, and rewriting Hermes's usage file does not hold the turn up
    for counter in ("bump_view", "bump_use"):
        if bump := find_in_hermes("tools.skill_usage", counter):
            bump(name)


def scanner() -> Callable[[Path], Sequence[Any]] | None:
    scan: Callable[[Path], Sequence[Any]] | None = find_in_hermes("tools.skills_guard", "scan_file")
    return scan
