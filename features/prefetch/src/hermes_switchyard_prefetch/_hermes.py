"""The folder that Hermes is working in."""

from __future__ import annotations

from pathlib import Path

from hermes_switchyard import Internals

INTERNALS = Internals()
_WHY = ("finding the project that Hermes is working in", "`evidence_finder_root: project` attaches nothing")
_FOLDER = INTERNALS.add("agent.runtime_cwd:resolve_agent_cwd", *_WHY)
_TERMINAL = INTERNALS.add("tools.terminal_tool:_get_env_config", *_WHY)


def working_folder() -> Path | None:
    """`None` if Hermes works in a container or on another machine, where a name means another file than here."""
    folder, terminal = _FOLDER.find(), _TERMINAL.find()
    try:
        return Path(folder()).resolve() if folder and terminal and terminal()["env_type"] == "local" else None
    except OSError:  # the folder was deleted
        return None
