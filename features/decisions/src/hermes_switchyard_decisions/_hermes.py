"""Hermes's own session search, over the serving profile's history."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from hermes_switchyard import Internals, ToolError
from hermes_switchyard.storage import dig

_MOST_RESULTS = 10  # Hermes's own limit

INTERNALS = Internals()
_NO_SEARCH = "only candidates that the model passes are re-ranked"
_RESOLVE_TOOLSET = INTERNALS.add("toolsets:resolve_toolset", "checking that session search is allowed", _NO_SEARCH)
_IS_TOOLSET = INTERNALS.add("toolsets:validate_toolset", "checking that session search is allowed", _NO_SEARCH)
_HISTORY = INTERNALS.add("hermes_state:SessionDB", "opening the serving profile's history", _NO_SEARCH)
_SEARCH = INTERNALS.add("tools.session_search_tool:session_search", "searching past sessions", _NO_SEARCH)


def may_search(config: Mapping[str, Any], platform: str) -> bool:
    """Whether the user lets the agent read past sessions here. Our search must not be a way round that."""
    if not all(internal.find() for internal in INTERNALS):
        return False
    resolve_toolset, is_toolset = _RESOLVE_TOOLSET.find(), _IS_TOOLSET.find()

    def grant(toolsets: object) -> bool:
        names = toolsets if isinstance(toolsets, list) else [toolsets]
        return any("session_search" in resolve_toolset(str(name)) for name in names)

    if "session_search" in ((config.get("agent") or {}).get("disabled_toolsets") or ()):
        return False
    if (chosen := dig(config, ("platform_toolsets", platform))) is not None:
        return grant(chosen)
    default = f"hermes-{platform.replace('_', '-')}"
    return grant(default) or not is_toolset(default)


def search(home: Path, queries: list[str], current_session: str) -> Iterator[Mapping[str, Any]]:
    """Each query's results in turn, until there are enough."""
    open_history, session_search = _HISTORY.find(), _SEARCH.find()
    # Left to itself, the search opens the history of whichever profile the process started with.
    if not (path := home / "state.db").exists():
        return
    found = 0
    with closing(open_history(path)) as db:
        for query in queries:
            reply = json.loads(session_search(query, limit=_MOST_RESULTS, db=db, current_session_id=current_session))
            if not reply.get("success"):
                raise ToolError("execution_failed", "session_search_failed")
            yield from reply["results"]
            if (found := found + len(reply["results"])) >= _MOST_RESULTS // 2:
                return
