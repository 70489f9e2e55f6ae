"""All that routing takes from Hermes's internals. Each use does without what this Hermes has not got."""

from __future__ import annotations

import argparse
import importlib
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

Render = Callable[[str, Path, str, dict[str, Any]], str]
"""Takes a body, its folder, the session's id and the `skills` settings."""


class Tools(NamedTuple):
    names: frozenset[str]
    toolsets: frozenset[str]


def skill_roots(home: Path) -> list[str]:
    roots = _find("agent.skill_utils", "get_all_skills_dirs")
    return [str(root) for root in (roots() if roots else [home / "skills"])]


def disabled_skills(platform: str) -> frozenset[str]:
    disabled = _find("agent.skill_utils", "get_disabled_skill_names")
    return frozenset(disabled(platform or None) if disabled else ())


def runs_here(conditions: Mapping[str, Any]) -> bool:
    checks = (_find("agent.skill_utils", f"skill_matches_{what}") for what in ("platform", "environment"))
    return all(check(conditions) for check in checks if check)


def agent_tools() -> Tools | None:
    """The tools of the agent that was built last. Hooks are not told which agent is calling."""
    model_tools: Any = sys.modules.get("model_tools")
    if not (names := getattr(model_tools, "_last_resolved_tool_names", None)):
        return None
    return Tools(frozenset(names), frozenset(filter(None, map(model_tools.get_toolset_for_tool, names))))


@cache
def preloaded_skills() -> frozenset[str]:
    """`hermes -s NAME` puts a skill in the system prompt, and leaves no trace in any hook."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("-s", "--skills", action="append", nargs="?", default=[])
    given = parser.parse_known_args(sys.argv[1:] if "hermes_cli.main" in sys.modules else [])[0].skills
    return frozenset(name.strip() for names in filter(None, given) for name in names.split(","))


def renderer() -> Render | None:
    """The step of Hermes's loader that fills in a skill's template variables."""
    render: Render | None = _find("agent.skill_preprocessing", "preprocess_skill_content")
    return render


def would_ask_for_secrets(front_matter: Mapping[str, Any]) -> bool:
    """`skill_view` prompts for a skill's missing keys, which is no way to answer a message that never named it."""
    names = ("_get_required_environment_variables", "_is_env_var_persisted")
    required, is_set = (_find("tools.skills_tool", name) for name in names)
    if not (required and is_set):
        return "required_environment_variables" in front_matter
    return any(not entry.get("optional") and not is_set(entry["name"]) for entry in required(dict(front_matter)))


def count_use(name: str) -> None:
    """Hermes archives skills that go unused."""
    if bump := _find("tools.skill_usage", "bump_use"):
        bump(name)


def scanner() -> Callable[[Path], Sequence[Any]] | None:
    scan: Callable[[Path], Sequence[Any]] | None = _find("tools.skills_guard", "scan_file")
    return scan


@cache
def _find(module: str, name: str) -> Any:
    try:
        return getattr(importlib.import_module(module), name, None)
    except Exception:
        return None
