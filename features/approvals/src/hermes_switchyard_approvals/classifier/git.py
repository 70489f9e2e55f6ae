"""The git commands whose effect depends on the repository: is `src` a branch or a folder, and is it modified?"""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress

from attrs import evolve

from hermes_switchyard.shell import Step, is_literal

from ..evidence import NoEvidenceError, Site
from ..evidence.repository import Repository
from ..evidence.site import is_pattern
from .files import Earlier

_NEW_BRANCH = ("-b", "-B", "--orphan", "-t", "--track", "--detach")
_FORCED = ("-f", "--force", "--ours", "--theirs", "-p", "--patch", "--pathspec-from-file", "-m", "--merge")


def working_site(step: Step, site: Site) -> Site:
    """The folder that git works in; an unknown one if it is pointed at another repository."""
    if step.options.has("--git-dir", "--work-tree") or {"GIT_DIR", "GIT_WORK_TREE"} & _variables(step, site):
        return evolve(site, folder=None)
    for folder in step.options.values(["-C"]):
        site = site.entering(folder)
    return site


def actions(step: Step, site: Site, earlier: Earlier) -> Sequence[str] | None:
    """`None` where the table's answer stands."""
    subcommand, *operands = step.options.operands or [""]
    if set(step.actions) - {"edits", "discards"} or subcommand not in ("checkout", "restore", "reset"):
        return None
    site = working_site(step, site)
    if step.actions == ("edits",) and (subcommand != "checkout" or step.options.has(*_NEW_BRANCH)):
        return None
    if not all(map(is_literal, operands)) and (subcommand != "checkout" or step.via or len(operands) > 1):
        return ["discards"]
    with suppress(NoEvidenceError, OSError):
        folder = site.resolve(".")
        if folder and (repository := Repository.around(folder, site)):
            return [_by_looking(step, subcommand, operands, repository, earlier)]
    return ["discards" if "discards" in step.actions or _is_on_disk(operands, site, earlier) else "unproven"]


def _by_looking(step: Step, subcommand: str, operands: list[str], repository: Repository, earlier: Earlier) -> str:
    if not all(map(is_literal, operands)):
        raise NoEvidenceError
    if subcommand == "checkout" and len(operands) < 2 and not step.options.has("--", *_FORCED):
        if operands in ([], ["-"]) or repository.is_revision(operands[0]):
            return "edits"  # git refuses a switch that would lose a change
        if earlier.ran_git and not _is_on_disk(operands, repository.site, earlier):
            return "unproven"  # the branch may be about to arrive
    if earlier.ran_git or earlier.filled or step.options.has("--pathspec-from-file", "--source", "-s", *_NEW_BRANCH):
        return "discards"
    names = operands[1:] if operands[:1] == ["HEAD"] else operands
    if subcommand == "reset" and names:
        return "discards"  # commits go too
    return _reverting(names or [repository.root], repository)


def _reverting(names: list[str], repository: Repository) -> str:
    """Harmless if each tracked file there is as git has it, or differs by the agent's own edits alone."""
    site = repository.site
    paths = [path for name in names if (path := site.resolve(name)) and not is_pattern(name) and name[0] != ":"]
    tracked = repository.tracked(paths) if len(paths) == len(names) else {}
    if not all(any(file == path or file.startswith(path + "/") for file in tracked) for path in paths) or not tracked:
        return "discards"
    present = {path: blob for path, blob in tracked.items() if os.path.lexists(path)}
    changed = [path for path, blob in present.items() if not repository.is_unchanged(path, blob)]
    if not all(map(site.is_agents, changed)) or repository.has_staged_changes():
        return "discards"
    return "own_work" if changed else "recoverable"


def _is_on_disk(operands: list[str], site: Site, earlier: Earlier) -> bool:
    paths = map(site.resolve, operands) if site.is_local else ()
    return any(path and (os.path.lexists(path) or earlier.has_created(path)) for path in paths)


def _variables(step: Step, site: Site) -> set[str]:
    return {*step.variables, *site.memory.variables}
