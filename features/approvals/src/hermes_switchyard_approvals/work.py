"""Follows the agent's calls, to know where each runs and which files are the agent's own."""

from __future__ import annotations

import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from attrs import Factory, define, evolve, frozen

from hermes_switchyard import Kit, ToolCall, ToolResult
from hermes_switchyard.shell import FileUse, Step, parse

from . import _hermes
from .classifier import python
from .classifier.calls import file_uses
from .classifier.commands import is_too_large
from .evidence import Memory, NoEvidenceError, Site
from .evidence.repository import Repository
from .evidence.site import first_missing, is_pattern
from .settings import Settings

_WATCHED = ("terminal", "execute_code", "write_file", "patch", "read_file")
_MAX_RUNNING = 256
_MAX_PATHS = 64
_MAX_NAME_CHARS = 200
_MAX_VARIABLES = 64
_STALE_SECONDS = 3600


@frozen
class _Running:
    call: ToolCall
    site: Site
    claims: list[str]
    """Paths that are the agent's if the call writes them."""
    writes: list[str]
    """The files and folders that it may write in."""
    since: float = Factory(time.time)  # compared with the times of files, so not the clock that a replay sets


@define
class Work:
    """The calls that have been announced and have not finished, in one profile."""

    _running: deque[_Running] = Factory(lambda: deque(maxlen=_MAX_RUNNING))
    _lock: threading.Lock = Factory(threading.Lock)

    def begin(self, call: ToolCall, site: Site) -> None:
        if call.name in _WATCHED:
            uses = list(_uses(call, site.afresh()))
            running = _Running(call, site, _claims(uses), _writes(uses))
            with self._lock:
                # The same call again means that Hermes never ran the first.
                for earlier in [other for other in self._running if _is_same(other.call, call)]:
                    self._running.remove(earlier)
                self._running.append(running)

    def finish(self, result: ToolResult) -> None:
        with self._lock:
            running = next((other for other in self._running if _is_same(other.call, result.call)), None)
            if running is None:
                return
            self._running.remove(running)
        site, call = running.site, result.call
        if result.status == "blocked" or result.data.get("status") == "blocked":
            return
        site.memory.worked(running.since, time.time(), running.writes)
        for path in running.claims:
            if os.path.lexists(path) if site.is_local else not result.failed:
                site.memory.claim(path)
        if call.name == "terminal":
            _note_variables(str(call.args.get("command")), site.memory)
        elif call.name == "execute_code":
            site.memory.script_moved |= "chdir" in str(call.args.get("code"))

    def sites_of(self, reviewed: str) -> list[Site]:
        """Hermes announces a review by its text alone, which calls in several conversations may share."""
        with self._lock:
            recent = [running for running in self._running if time.time() - running.since < _STALE_SECONDS]
        return [other.site.afresh() for other in recent if _hermes.reviewed_text(other.call) == reviewed]


def of(kit: Kit[Settings]) -> Work:
    return kit.shared(_new_work)


def site_of(call: ToolCall) -> Site:
    turn = call.turn.caller
    memory, terminal = turn.conversation.state(Memory), _hermes.terminal(turn)
    folder = terminal.folder
    if call.name == "execute_code":
        folder = _hermes.script_folder(turn) if terminal.is_local and not memory.script_moved else None
    site = Site.local(folder, terminal.started_in, memory) if terminal.is_local else Site(folder, memory=memory)
    return site.entering(str(call.args["workdir"])) if call.name == "terminal" and call.args.get("workdir") else site


def _new_work(_: Kit[Settings]) -> Work:
    return Work()


def _is_same(first: ToolCall, second: ToolCall) -> bool:
    same_call = first.name == second.name and first.id == second.id and first.args == second.args
    return same_call and first.turn.caller.conversation is second.turn.caller.conversation


def _writes(uses: list[tuple[FileUse, Site]]) -> list[str]:
    writes = []
    for file, place in uses[:_MAX_PATHS]:
        path = place.resolve(file.path) if place.is_local and file.use != "read" else None
        # To `create` what exists leaves it as it is, unless that is to put something in the agent's own folder.
        if path and (file.use != "create" or not os.path.lexists(path) or _is_own_folder(path, place)):
            writes.append(path)
    return writes


def _is_own_folder(path: str, site: Site) -> bool:
    return site.memory.owns(path) and Path(path).is_dir()


def _claims(uses: list[tuple[FileUse, Site]]) -> list[str]:
    claims = []
    moves = any(file.use == "move" for file, _ in uses)
    for file, place in uses[:_MAX_PATHS]:
        path = place.resolve(file.path)
        if path is None or is_pattern(path):
            continue
        if moves and file.sources:
            place.memory.disown(path)
        elif file.use in ("create", "edit", "overwrite") and not moves:
            with suppress(NoEvidenceError, OSError):
                claims += _claim(file, path, place)
        place.memory.meet(path)
    return claims


def _claim(file: FileUse, path: str, site: Site) -> list[str]:
    if not site.is_local:
        # With no way to look, a file is taken for new if it is written whole before anything else is done with it.
        return [path] if file.use == "overwrite" and not file.sources and not site.memory.has_met(path) else []
    if missing := first_missing(path):
        return missing
    if file.use == "create" or site.is_agents(path):
        return []
    site.memory.disown(path)
    repository = Repository.around(path, site)
    return [path] if repository and repository.has_copy(path) else []


def _uses(call: ToolCall, site: Site) -> Iterator[tuple[FileUse, Site]]:
    if call.name == "execute_code":
        yield from _script_uses(str(call.args.get("code")), site)
        return
    if call.name != "terminal":
        yield from ((file, site) for file in file_uses(call.name, call.args))
        return
    command = parse(str(call.args.get("command")))
    for step in () if is_too_large(command) else command.with_wrappers:
        for place in site.of(step) if step.is_local else ():
            yield from ((file, place) for file in (*step.files, *_possible_outputs(step)))
            # A program writes where it runs, which says something only of a folder that the agent made.
            if step.effect != "reads" and not step.files and place.folder and place.memory.owns(place.folder):
                yield FileUse("create", place.folder), place
            for code in step.code:
                yield from _script_uses(code.text, place) if code.language == "python" else ()


def _script_uses(code: str, site: Site) -> Iterator[tuple[FileUse, Site]]:
    place = evolve(site, folder=None) if python.changes_folder(code) else site
    found = python.read(code, tools_checked=True)
    return ((file, place) for files in found if isinstance(files, python.Files) for file in files.uses)


def _possible_outputs(step: Step) -> list[FileUse]:
    """Any operand may be what a program makes: `git clone URL copy`, `python -m venv tools`."""
    if step.program == "git" and step.options.operands[:1] == ["mv"]:
        *sources, target = step.options.operands
        return [FileUse("move", target), FileUse("edit", target, sources=tuple(sources))]
    operands = step.options.operands
    if step.effect == "reads" or step.files or (step.program == "git" and operands[:1] != ["clone"]):
        return []
    return [FileUse("create", operand) for operand in operands[-2:] if len(operand) < _MAX_NAME_CHARS]


def _note_variables(command: str, memory: Memory) -> None:
    for step in parse(command).steps:
        words = step.options.operands if not step.via else []
        for name, _, value in (word.partition("=") for word in words):
            if step.program == "unset":
                memory.variables.pop(name, None)
            elif step.program == "export" and len(memory.variables) < _MAX_VARIABLES:
                memory.variables[name] = value or step.variables.get(name, "")
