"""What `parse` returns."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from typing import Literal

from attrs import Factory, frozen

from .actions import RISKS, Risk
from .arguments import Arguments
from .state import State
from .table import UNLISTED, CheckKind, Program

Effect = Literal["reads", "checks", "changes", "unknown"]
Use = Literal["read", "create", "edit", "overwrite", "empty", "remove", "move", "permit", "upload"]


@frozen
class FileUse:
    use: Use
    """`create` leaves a file that exists as it is, `move` takes one away and `permit` changes its owner or mode."""
    path: str
    """As written, so it may be a pattern. `a/**/b` stands for what a search under `a` finds."""
    redirected: bool = False
    sources: tuple[str, ...] = ()
    """What is copied or moved to the path, and so lands inside it if it is a folder."""


@frozen
class Code:
    language: str
    text: str


@frozen(eq=False)
class Step:
    """One program that a command runs."""

    program: str
    """Its name without the folder: `pytest` for `.venv/bin/pytest` and for `python -m pytest`. Empty for `> file`."""
    arguments: tuple[str, ...] = ()
    """Without quotes. `is_literal` says whether one is fully known."""
    options: Arguments = Factory(Arguments)
    """The same words as `flags` and `operands`."""
    files: tuple[FileUse, ...] = ()
    check: CheckKind | None = None
    tasks: tuple[str, ...] = ()
    """The project's own targets that a task runner is given: `lint` in `npm run lint`."""
    decides_exit_code: bool = True
    """If the whole command exits with 0, this step ran and succeeded."""
    piped: bool = False
    """Its output goes to another step, and not straight to whoever ran the command."""
    fed: bool = False
    """It is given input: by a pipe, from a file or in a here-document."""
    dictated: bool = False
    """That input is text in the command itself."""
    substituted: bool = False
    """Its output becomes part of another step's words."""
    background: bool = False
    via: tuple[Step, ...] = ()
    """The wrappers that run it, outermost first: `sudo`, `xargs`, `find -exec`, `bash -c`, `ssh`, `uv run`."""
    wraps: bool = False
    actions: tuple[str, ...] = ()
    """What the program itself does, leaving aside its files: keys of `actions.RISKS`."""
    code: tuple[Code, ...] = ()
    """What it is given to run in a language other than shell."""
    expands: tuple[str, ...] = ()
    """The variables that its words use."""
    state: State = Factory(State)
    entry: Program = UNLISTED

    @property
    def effect(self) -> Effect:
        """`reads` is certain. A check may leave caches and logs behind, but one that fixes files `changes`."""
        if self.check and not self.options.has("--fix", "--write", "--apply", "--autocorrect"):
            return "checks"
        steps = (*self.via, self)
        actions = {action for step in steps for action in step.actions} - {"reads", "uses_credential"}
        risks = {RISKS[action] for action in actions - {"credentials"}}
        if risks - {Risk.UNKNOWN} or any(step.writes for step in steps):
            return "changes"
        # Showing a secret and changing one are the same action.
        return "unknown" if actions or any(code.language == "python" for code in self.code) else "reads"

    @property
    def reads(self) -> tuple[str, ...]:
        """The files that it is known to read, as written."""
        return tuple(file.path for file in self.files if file.use == "read")

    @property
    def writes(self) -> tuple[str, ...]:
        """The files that it is known to make, change or remove, as written."""
        return tuple(file.path for file in self.files if file.use != "read")

    @property
    def folder(self) -> str:
        """Where it runs if each `cd` before it succeeds; `.` is where the command starts."""
        folder = "."
        for move in self.state.moves:
            target = move.values[0]
            folder = target if target.startswith("~") else posixpath.join(folder, target)
        return posixpath.normpath(folder)

    @property
    def is_listed(self) -> bool:
        """False for the project's own scripts, and any other program that the table does not know."""
        return self.entry is not UNLISTED

    @property
    def is_local(self) -> bool:
        """False behind `ssh`, `docker exec` and their kin, whose paths are not this machine's."""
        return not any(wrapper.entry.remote for wrapper in self.via)

    @property
    def variables(self) -> Mapping[str, str]:
        """Those that the command itself has set by then."""
        return self.state.variables


@frozen
class Command:
    with_wrappers: tuple[Step, ...]
    """Every step, each wrapper before what it runs."""
    problem: Literal["unparsed", "too_large"] | None = None
    """Why there may be steps that are not listed."""
    assignments: tuple[tuple[str, str], ...] = ()
    defines_function: bool = False

    @property
    def steps(self) -> tuple[Step, ...]:
        """In the order written. Wrappers are in each step's `via`, and a `cd` is in the later steps' `folder`."""
        return tuple(step for step in self.with_wrappers if not step.wraps and (step.program != "cd" or step.files))

    @property
    def only_reads(self) -> bool:
        """True only if all of the command was understood, and none of it can change anything."""
        understood = self.problem is None and not self.defines_function
        return understood and all(step.effect == "reads" for step in self.with_wrappers)
