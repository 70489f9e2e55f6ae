"""Loading a skill as Hermes does."""

from __future__ import annotations

import json
from pathlib import Path

from hermes_switchyard import Kit

from . import _hermes
from .catalog import files
from .delivery import Loaded
from .settings import Settings
from .skill import Skill

_NEEDS_SETUP = {"required_environment_variables", "required_credential_files", "prerequisites", "setup"}


class NotLoadedError(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


def load(kit: Kit[Settings], skill: Skill, session_id: str, *, rehearsal: bool, contested: bool) -> tuple[Loaded, bool]:
    """The skill, and whether Hermes has counted this as a use. A rehearsal has no side effects.

    `skill_view` finds a skill by parsing every SKILL.md, which takes longer than all the rest of a turn. So a skill
    goes straight to the loader's rendering step, unless it has keys or credential files for the loader to set up,
    or its name is `contested`.
    """
    if (text := files.read_text(skill.path)) is None:
        raise NotLoadedError("load_failed")
    (front_matter, body), folder = files.split(text), Path(skill.path).parent
    needs_setup = not _NEEDS_SETUP.isdisjoint(front_matter)
    installs_packages = bool(front_matter.get("deps"))
    if installs_packages or (needs_setup and _hermes.would_ask_for_secrets(front_matter)):
        raise NotLoadedError("setup_needed")
    # With `skills.inline_shell` on, rendering runs the skill's commands: that is for the model or user to choose.
    config = dict(kit.host_config.get("skills") or {})
    if "!`" in body and config.get("inline_shell"):
        raise NotLoadedError("runs_commands")
    render = _hermes.renderer()
    loaded = Loaded(skill.name, body, str(folder), files.support_files(folder))
    if rehearsal or (render and not (needs_setup or contested)):
        return loaded._replace(body=render(body, folder, session_id, config) if render else body), False
    viewed = json.loads(kit.dispatch("skill_view", {"name": skill.name}, task_id=session_id))
    if not viewed.get("success") or Path(viewed.get("skill_dir") or "") != folder:
        raise NotLoadedError("load_failed")
    return loaded._replace(body=files.split(viewed["content"])[1], note=viewed.get("setup_note") or ""), True
