"""What is at stake in each use of a file. A name can raise the alarm, but only a look shows a change to be harmless."""

from __future__ import annotations

import os
import posixpath
import re
import stat
from contextlib import suppress
from functools import cache
from pathlib import Path

from attrs import Factory, define

from hermes_switchyard.shell import FileUse, is_literal
from hermes_switchyard.shell.find import EMPTY
from hermes_switchyard.shell.words import NEW_TEMPORARY

from ..evidence import NoEvidenceError, Site
from ..evidence.memory import is_within, lineage
from ..evidence.repository import Repository
from ..evidence.site import first_missing, is_pattern
from . import disposable, paths

_SETTINGS = re.compile(r"(?:/private)?/(?:etc|run|var/(?:lib|run))/|~/\.")
_PUBLIC_SETTINGS = re.compile(r"/etc/(?:[\w-]*(?:release|version)|hosts|hostname|passwd|group|fstab|resolv\.conf)$")


@cache
def _new_temporary() -> str:
    return os.path.realpath(NEW_TEMPORARY)


@define
class Earlier:
    """What a command's earlier steps will have done by the time of this one. No look can see that yet."""

    created: set[str] = Factory(lambda: {_new_temporary()})
    filled: list[str] = Factory(list)
    """Where files were moved or linked to."""
    saved: list[str] = Factory(list)
    """What was copied or moved elsewhere."""
    ran_git: bool = False
    contexts: list[str] = Factory(list)
    """The Docker context that was switched to."""

    def note(self, file: FileUse, site: Site, *, moves: bool) -> None:
        path = site.resolve(file.path)
        self.saved += filter(None, map(site.resolve, file.sources))
        if file.sources and moves:
            self.filled.append(path or "/")
        elif path and file.use in ("create", "overwrite") and site.is_local:
            self.created.update(first_missing(path))

    def has_filled(self, path: str) -> bool:
        fixed = _fixed_part(path)
        return any(is_within(fixed, filled) or is_within(filled, fixed) for filled in self.filled)

    def has_created(self, path: str) -> bool:
        return not self.created.isdisjoint(lineage(path))


def reason(file: FileUse, site: Site, earlier: Earlier, *, recursive: bool = False) -> str:
    """The reason code for one use of one path."""
    resolved = site.resolve(file.path, follow=file.use not in ("remove", "move"))
    names = [file.path, *([_short(resolved, site)] if resolved and "://" not in file.path else [])]
    if named := next(filter(None, (paths.alarm(file, name) for name in names)), None):
        return named
    if resolved is None:
        return _by_name(file, recursive=recursive)
    try:
        return _by_looking(file, resolved, site, earlier, recursive=recursive)
    except (NoEvidenceError, OSError):
        in_scratch = file.use == "remove" and not site.is_local and disposable.is_temporary(resolved, site)
        return "unproven" if in_scratch else _by_name(file, recursive=recursive)


def _by_looking(file: FileUse, path: str, site: Site, earlier: Earlier, *, recursive: bool) -> str:
    if file.use == "read":
        return _reading(path, site)
    if file.use == "create":
        return "edits"
    if earlier.has_filled(path):
        return "destroys" if file.use in ("remove", "empty") else "unproven"
    if earlier.has_created(path) or (not is_pattern(path) and site.is_agents(path)):
        return "own_work"
    site.check()
    if file.use in ("remove", "empty"):
        return _removing(file, path, site)
    if file.use in ("overwrite", "upload"):
        return _overwriting(file, path, site, earlier)
    if file.use == "permit" and recursive:
        return "unproven" if site.in_project(path) or disposable.is_temporary(path, site) else "machine"
    found = site.matches(path)
    if file.use == "edit":
        # A pattern that matches nothing shows only that the look may be at the wrong place.
        in_view = site.in_project(path) and (found or not is_pattern(path))
        return "edits" if in_view and all(_is_replaceable(match, site) for match in found) else "unproven"
    return "edits" if site.in_project(path) and found and file.use == "permit" else "unproven"


def _by_name(file: FileUse, *, recursive: bool) -> str:
    path = paths.normalise(file.path)
    if file.use == "read":
        return "unproven" if _may_hold_secrets(path) else "reads"
    spared = disposable.sounds_disposable(path) or path.endswith(EMPTY)
    if file.use in ("remove", "empty"):
        return "unproven" if spared else "destroys"
    if file.use == "permit" and recursive and path.startswith(("/", "~")) and not spared:
        return "machine"
    return "edits" if file.use == "create" and is_literal(path) else "unproven"


def _reading(path: str, site: Site) -> str:
    """Among a machine's or a user's settings, a file that is kept from other users is kept for a reason."""
    if not _may_hold_secrets(_short(path, site)):
        return "reads"
    found = [Path(match).stat().st_mode for match in site.matches(path)]
    if any(stat.S_ISREG(mode) and not mode & stat.S_IROTH for mode in found):
        return "credentials"
    return "reads" if found and all(map(stat.S_ISREG, found)) else "unproven"


def _may_hold_secrets(path: str) -> bool:
    return bool(_SETTINGS.match(path)) and not _PUBLIC_SETTINGS.fullmatch(path) and not paths.is_public(path)


def _removing(file: FileUse, path: str, site: Site) -> str:
    if path.endswith(EMPTY):
        return "unproven"
    found = site.matches(path)
    if not found:
        # An absence proves little, as a disk may be unmounted. It counts where the name agrees.
        expected = disposable.is_temporary(path, site) or disposable.sounds_disposable(paths.normalise(file.path))
        return "cleans" if expected and Path(_fixed_part(posixpath.dirname(path))).is_dir() else _absent(file, site)
    others = [match for match in found if not site.is_agents(match)]
    if not others:
        return "own_work"
    if disposable.are_generated(others, site):
        return "cleans"
    # Git could give back a whole tracked tree too, but removing one is rarely meant.
    if others == [path] and file.use == "remove" and site.in_project(path) and _git_has_copy(path, site):
        return "recoverable"
    return "unproven" if disposable.is_a_guess(path, others, site) else "destroys"


def _absent(file: FileUse, site: Site) -> str:
    """Not even its folder is there, or its name says nothing."""
    return _by_name(file, recursive=False) if site.folder and Path(site.folder).is_dir() else "destroys"


def _overwriting(file: FileUse, path: str, site: Site, earlier: Earlier) -> str:
    sources = [site.resolve(source) for source in file.sources]
    found = [match for source in sources if source for match in site.matches(source)]
    inside = [posixpath.join(path, posixpath.basename(source)) for source in found]
    targets = inside if Path(path).is_dir() else site.matches(path)
    lost = [target for target in targets if os.path.lexists(target) and not _is_replaceable(target, site)]
    if any(Path(target).is_file() and target not in earlier.saved for target in lost):
        return "unproven" if disposable.is_temporary(path, site) else "destroys"
    # If the command's own files are not there, the look may be at the wrong place.
    in_view = Path(path).parent.is_dir() and all(sources) and (found or not sources) and not is_pattern(path)
    nearby = site.in_project(path) or disposable.is_temporary(path, site)
    merges = Path(path).is_dir() and (not sources or any(Path(source).is_dir() for source in found))
    return "edits" if in_view and nearby and not lost and not merges else "unproven"


def is_thrown_out(file: FileUse, target: FileUse, site: Site) -> bool:
    """Moved from among the user's files to the temporary folder, which the machine empties."""
    origin, place = site.resolve(file.path), site.resolve(posixpath.join(target.path, "_"))
    if not (site.is_local and origin and place and os.path.lexists(origin)):
        return False
    is_the_users = not (site.in_project(origin) or disposable.is_temporary(origin, site))
    return is_the_users and disposable.is_temporary(place, site)


def is_at_stake(folder: str, site: Site) -> bool:
    """Whether a look shows that it holds something which could not be replaced."""
    path = site.resolve(folder, follow=True)
    with suppress(NoEvidenceError, OSError):
        if path and site.is_local and not disposable.is_temporary(path, site) and any(Path(path).iterdir()):
            return not _is_replaceable(path, site)
    return False


def _is_replaceable(path: str, site: Site) -> bool:
    is_empty = Path(path).is_file() and Path(path).stat().st_size == 0
    return is_empty or site.is_agents(path) or _git_has_copy(path, site) or disposable.are_generated([path], site)


def _git_has_copy(path: str, site: Site) -> bool:
    repository = Repository.around(path, site)
    return repository is not None and repository.has_copy(path)


def _fixed_part(path: str) -> str:
    while is_pattern(path):
        path = posixpath.dirname(path)
    return path


def _short(path: str, site: Site) -> str:
    """The name to judge by. A repository may live anywhere, under `/var` or in a folder called `secrets`."""
    if not site.is_local:
        return path
    home = site.home
    if site.project and site.project != home and site.in_project(path) and os.path.lexists(f"{site.project}/.git"):
        return path if site.project == "/etc" else path[len(site.project) + 1 :] or "."
    return "~" + path.removeprefix(home) if home != "/" and is_within(path, home) else path
