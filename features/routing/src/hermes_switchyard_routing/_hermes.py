"""All that routing takes from Hermes's internals. Each use does without what this Hermes has not got."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hermes_switchyard import Internals, Turn

INTERNALS = Internals()
_add = INTERNALS.add

_TIERED_ROOTS = _add(
    "agent.skill_utils:get_skill_search_roots", "finding a project's skills", "none are routed to", optional=True
)
_ROOTS = _add("agent.skill_utils:get_all_skills_dirs", "finding skills", "only the profile's own are routed to")
_RESOLVE = _add(
    "agent.skill_utils:resolve_skill_catalog",
    "choosing between skills of one name",
    "a shared name is refused, as that Hermes refuses it",
    optional=True,
)
_IS_QUARANTINED = _add(
    "agent.skill_utils:is_quarantined_project_skill",
    "holding back a project's dangerous skills",
    "no project's skill is routed to",
    optional=True,
)
_DISABLED = _add("agent.skill_utils:get_disabled_skill_names", "leaving out disabled skills", "none is routed to")
_MATCHES_PLATFORM = _add("agent.skill_utils:skill_matches_platform", "reading `platforms`", "it is ignored")
_MATCHES_ENVIRONMENT = _add("agent.skill_utils:skill_matches_environment", "reading `environments`", "it is ignored")
_MATCHES_APPS = _add("agent.skill_utils:skill_matches_apps", "reading `requires_apps`", "it is ignored", optional=True)
_TOOLSET_OF = _add("model_tools:get_toolset_for_tool", "reading `requires_toolsets`", "it is ignored")
_TOOLS_BUILT_LAST = _add(
    "model_tools:_last_resolved_tool_names",
    "knowing the tools of an agent that cannot be found",
    "no skill is held back for its tools",
)
_SYSTEM_PROMPTS = [
    _add(f"agent.agent_init:{name}", "seeing which skills are preloaded", "they may be loaded again", attribute=True)
    for name in ("ephemeral_system_prompt", "_cached_system_prompt")
]
_RENDER = _add("agent.skill_preprocessing:preprocess_skill_content", "loading quickly", "`skill_view` is called")
_REQUIRED_KEYS, _IS_KEY_SET = (
    _add(f"tools.skills_tool:{name}", "checking a skill's keys", "a skill that needs keys is only pointed to")
    for name in ("_get_required_environment_variables", "_is_env_var_persisted")
)
_COUNT_USE = _add("tools.skill_usage:bump_use", "counting a load as a use", "Hermes may archive a skill that is in use")
_SCAN = _add("tools.skills_guard:scan_file", "`scan-catalog`", "it reports that it could not scan")

PROJECT_TIER, PROFILE_TIER = 0, 1

Render = Callable[[str, Path, str, dict[str, Any]], str]
"""Takes a body, its folder, the session's id and the `skills` settings."""


class Tools(NamedTuple):
    names: frozenset[str]
    toolsets: frozenset[str]


def skill_roots(home: Path) -> dict[str, int]:
    """Each folder's tier, in order of precedence. A trusted project's are those of the working directory."""
    if tiered := _TIERED_ROOTS.find():
        return {str(root): tier for tier, root in tiered()}
    roots = _ROOTS.find()
    return dict.fromkeys(map(str, roots() if roots else [home / "skills"]), PROFILE_TIER)


def load_names(entries: Sequence[Mapping[str, Any]]) -> list[str | None] | None:
    """What `skill_view` calls each of these skills. `None` on a Hermes that has no order of precedence."""
    resolve = _RESOLVE.find()
    return [entry["load_name"] for entry in resolve(list(entries))] if resolve else None


def is_quarantined(path: str) -> bool:
    check = _IS_QUARANTINED.find()
    return not check or bool(check(path))


def disabled_skills(platform: str) -> frozenset[str] | None:
    """`None` if Hermes cannot say."""
    disabled = _DISABLED.find()
    return frozenset(disabled(platform or None)) if disabled else None


def runs_here(conditions: Mapping[str, Any]) -> bool:
    checks = (row.find() for row in (_MATCHES_PLATFORM, _MATCHES_ENVIRONMENT, _MATCHES_APPS))
    return all(check(conditions) for check in checks if check)


def tools_of(turn: Turn) -> Tools | None:
    """`None` if they are not known. Hermes's own record is a last resort: in a gateway it may be anyone's."""
    names = turn.tools or _TOOLS_BUILT_LAST.loaded()
    if not names or not (toolset_of := _TOOLSET_OF.find()):
        return None
    return Tools(frozenset(names), frozenset(filter(None, map(toolset_of, names))))


def system_prompt(turn: Turn) -> str:
    return "\n".join(row.of(turn.agent) or "" for row in _SYSTEM_PROMPTS)


def renderer() -> Render | None:
    """The step of Hermes's loader that fills in a skill's template variables."""
    render: Render | None = _RENDER.find()
    return render


def would_ask_for_secrets(front_matter: Mapping[str, Any]) -> bool:
    """`skill_view` prompts for a skill's missing keys, which is no way to answer a message that never named it."""
    required, is_set = _REQUIRED_KEYS.find(), _IS_KEY_SET.find()
    if not (required and is_set):
        return "required_environment_variables" in front_matter
    return any(not entry.get("optional") and not is_set(entry["name"]) for entry in required(dict(front_matter)))


def count_use(name: str) -> None:
    """As `/skill` does. Hermes archives skills that go unused."""
    time.sleep(0.05)  # by then the request is out, and rewriting Hermes's usage file does not hold the turn up
    if count := _COUNT_USE.find():
        count(name)


def scanner() -> Callable[[Path], Sequence[Any]] | None:
    scan: Callable[[Path], Sequence[Any]] | None = _SCAN.find()
    return scan
