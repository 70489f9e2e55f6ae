"""Who spent it: a platform, a cron job, subagents or a side task; and in which conversation."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .usage import REVIEW, Session, Usage

_CRON_SESSION = re.compile(r"cron_(.+)_\d{8}_\d{6}")
_TERMINALS = ("cli", "tui")
_MOST_ANCESTORS = 1_000  # a damaged database could hold a circle


class Source(NamedTuple):
    kind: Literal["terminal", "platform", "cron", "subagents", "background_review", "side_task"]
    id: str = ""
    """The platform, the job or the task."""


class Lineage:
    def __init__(self, sessions: Mapping[str, Session]) -> None:
        self._sessions = sessions

    def source(self, usage: Usage) -> Source:
        if usage.task:
            return Source("background_review") if usage.task == REVIEW else Source("side_task", usage.task)
        session = self._first(usage.session, across_delegation=False)
        if _is_subagent(session):
            return Source("subagents")
        if session.platform == "cron":
            job = _CRON_SESSION.fullmatch(session.id)
            return Source("cron", job[1] if job else "")
        return Source("terminal") if session.platform in _TERMINALS else Source("platform", session.platform)

    def conversation(self, session: Session) -> Session:
        """The first session of the conversation that this one carries on, or works for."""
        return self._first(session, across_delegation=True)

    def _first(self, session: Session, *, across_delegation: bool) -> Session:
        for _ in range(_MOST_ANCESTORS):
            parent = self._sessions.get(session.parent or "")
            if parent is None:
                break
            delegated = _is_subagent(session) and not (parent.was_compacted and _is_subagent(parent))
            if not (across_delegation if delegated else parent.was_compacted):
                break
            session = parent
        return session


def cron_jobs(home: Path) -> dict[str, Mapping[str, Any]]:
    """By id. Without them, jobs are only not named."""
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        stored = json.loads((home / "cron" / "jobs.json").read_bytes())
        return {str(job["id"]): job for job in (stored["jobs"] if isinstance(stored, dict) else stored)}
    return {}


def label(source: Source, job_names: Mapping[str, str]) -> str:
    match source.kind:
        case "platform":
            return source.id.replace("_", " ").capitalize()
        case "cron":
            return f"Cron: {job_names.get(source.id) or source.id or 'unknown job'}"
        case "side_task":
            return f"Side task: {source.id.replace('_', ' ')}"
    return source.kind.replace("_", " ").capitalize()


def _is_subagent(session: Session) -> bool:
    return session.platform == "subagent" or bool(session.is_delegated)
