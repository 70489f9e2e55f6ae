"""What only the command line takes from Hermes: the profile to work on, keys, tools and prices."""

from __future__ import annotations

import getpass
import os
import sys
from typing import NamedTuple

from ..contract.contributions import UsageError
from .process import find, home


class Prices(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float


def enter_profile() -> None:
    """Do for the console script what `hermes` does as it starts: pick the active profile and load its keys."""
    if "hermes_cli.main" in sys.modules:
        return
    if not os.environ.get("HERMES_HOME"):
        active = find("hermes_cli.profiles", "get_active_profile")
        if active and (folder := find("hermes_cli.profiles", "get_profile_dir")):
            os.environ["HERMES_HOME"] = str(folder(active()))
    if load := find("hermes_cli.env_loader", "load_hermes_dotenv"):
        load(hermes_home=home())


def ask_secret(prompt: str) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().strip()
    return str((find("hermes_cli.secret_prompt", "masked_secret_prompt") or getpass.getpass)(prompt)).strip()


def save_secret(name: str, value: str) -> None:
    save = find("hermes_cli.config", "save_env_value")
    if save is None:
        raise UsageError(f"Hermes cannot be asked to save a key here. Add {name} to {home() / '.env'}")
    save(name, value)


def registered_toolset(tool: str) -> str | None:
    """The toolset that Hermes has a tool under, or "" for none. `None` in a process that has not loaded plugins."""
    manager = getattr(sys.modules.get("hermes_cli.plugins"), "_plugin_manager", None)
    lookup = getattr(find("tools.registry", "registry"), "get_toolset_for_tool", None)
    return (lookup(tool) or "") if lookup and getattr(manager, "_discovered", False) else None


def is_builtin_toolset(name: str) -> bool:
    return name in (find("toolsets", "TOOLSETS") or ())


def prices(model: str, provider: str) -> Prices | None:
    """From the table that Hermes ships. Its public look-up may go to the network."""
    route = find("agent.usage_pricing", "resolve_billing_route")
    lookup = find("agent.usage_pricing", "_lookup_official_docs_pricing")
    try:
        entry = lookup(route(model, provider=provider)) or lookup(route(model))
        return Prices(float(entry.input_cost_per_million), float(entry.output_cost_per_million))
    except (AttributeError, TypeError):
        return None
