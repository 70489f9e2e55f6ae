"""The two commands. Standard output carries the result and nothing else."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import attrs

from hermes_switchyard import Kit, UsageError
from hermes_switchyard.console.output import count

from . import _hermes, loading
from .inputs import bind
from .problems import WorkflowError
from .progress import Progress
from .runner import Failure, Run
from .secret_values import Secrets
from .sessions import Sessions
from .workflow import Group, Workflow

_INTERRUPTED = 130


def validate(kit: Kit[None], path: Path) -> int:
    with _as_usage_error(path):
        workflow = _load(kit, path)
    Progress(kit, Secrets(), sys.stderr).warn_of(workflow)
    groups = sum(isinstance(step, Group) for step in workflow.steps.values())
    agents = len(workflow.steps) - groups
    print(f"{path} is valid: {count(agents, 'agent')}" + (f", {count(groups, 'group')}" if groups else ""))
    return 0


def run(kit: Kit[None], path: Path, assignments: Sequence[str]) -> int:
    with _as_usage_error(path):
        workflow = _load(kit, path)
        inputs = bind(workflow, _parse(assignments))
    _hermes.require()

    secrets = Secrets()
    progress = Progress(kit, secrets, sys.stderr)
    progress.warn_of(workflow)
    attempt = Run(workflow, inputs, Sessions(kit, secrets.add).open, progress)
    # Hermes prints while it works, even when told to be quiet. Its own log keeps what matters.
    with open(os.devnull, "w", encoding="utf-8") as nowhere, redirect_stdout(nowhere), secrets.kept_out_of_logs():  # noqa: PTH123
        result = attempt.finish()
    progress.ended(result if isinstance(result, Failure) else None)

    if not isinstance(result, Failure):
        _print_json(result, secrets)
        return 0
    _print_json({"status": "error", "error": attrs.asdict(result), "outputs": attempt.outputs}, secrets)
    return _INTERRUPTED if result.code == "interrupted" else 1


def _load(kit: Kit[None], path: Path) -> Workflow:
    return loading.load(path, kit.secret, _hermes.toolsets)


def _parse(assignments: Sequence[str]) -> dict[str, str]:
    inputs: dict[str, str] = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not (name and equals):
            raise UsageError("--input takes NAME=VALUE")
        if name in inputs:
            raise UsageError(f"--input {name} is given twice")
        inputs[name] = value
    return inputs


@contextmanager
def _as_usage_error(path: Path) -> Iterator[None]:
    try:
        yield
    except WorkflowError as error:
        lines = (f"{path}, line {line}: {text}" if line else f"{path}: {text}" for line, text in error.problems)
        raise UsageError("\n".join(lines)) from None


def _print_json(value: object, secrets: Secrets) -> None:
    text = secrets.hide(json.dumps(value, indent=2, ensure_ascii=False))
    sys.stdout.buffer.write(f"{text}\n".encode(errors="backslashreplace"))  # a lone surrogate gets its JSON escape
