"""What only the command line takes from Hermes: the profile to work on, keys, tools and prices."""

from __future__ import annotations

import getpass
import os
import sys

from ..contract.contributions import UsageError
from . import internals
from .process import is_hermes_command
from .profile import home


def enter_profile() -> None:
    """Do for the console script what `hermes` does as it starts: pick the active profile and load its keys."""
    if is_hermes_command():
        return
    if not os.environ.get("HERMES_HOME"):
        active = internals.ACTIVE_PROFILE.find()
        if active and (folder := internals.PROFILE_FOLDER.find()):
            os.environ["HERMES_HOME"] = str(folder(active()))
    if load := internals.LOAD_DOTENV.find():
        load(hermes_home=home())


def ask_secret(prompt: str) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().strip()
    return str((internals.SECRET_PROMPT.find() or getpass.getpass)(prompt)).strip()


def save_secret(name: str, value: str) -> None:
    save = internals.SAVE_SECRET.find()
    if save is None:
        raise UsageError(f"Hermes cannot be asked to save a key here. Add {name} to {home() / '.env'}")
    save(name, value)


def forget_provider(name: str) -> None:
    if forget := internals.FORGET_PROVIDER.find():
        forget(name)
    else:
        print(f"Hermes cannot be asked to edit {home() / 'auth.json'} here. Take {name} out of it.", file=sys.stderr)


def registered_toolset(tool: str) -> str | None:
    """The toolset that Hermes has a tool under, or "" for none. `None` in a process that has not loaded plugins."""
    manager = internals.LOADED_PLUGINS.loaded()
    lookup = getattr(internals.TOOL_REGISTRY.find(), "get_toolset_for_tool", None)
    return (lookup(tool) or "") if lookup and internals.DISCOVERED.of(manager) else None


def is_builtin_toolset(name: str) -> bool:
    return name in (internals.TOOLSETS.find() or ())
