"""MCP servers: how much of the tool schemas each one takes, and which are never called."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from hermes_switchyard import Kit, Turn
from hermes_switchyard.storage import JsonFile, StorageError, dig

_PINNED_TOOLS = """
    SELECT prompt FROM sessions JOIN system_prompts ON hash = tool_names WHERE source = ?
    ORDER BY started_at DESC LIMIT 1
"""
_CALLS = "SELECT tool_calls FROM messages WHERE session_id = ? AND role = 'assistant' AND instr(tool_calls, 'mcp_')"


class Sizes:
    """Hermes 0.19 keeps no record of the tools that it sent, so the first turn on each platform is measured."""

    def __init__(self, kit: Kit[Any]) -> None:
        self._kit = kit
        self._measured: set[str] = set()

    def note(self, turn: Turn) -> None:
        if turn.sent and turn.sent.tools and turn.platform not in self._measured:
            self._measured.add(turn.platform)
            chars = {tool.name: len(tool.text) for tool in turn.sent.tools}
            file = _file(self._kit)
            with suppress(StorageError):
                file.write(file.read() | {f"on {turn.platform}": _shares(chars, enabled(self._kit))})


def enabled(kit: Kit[Any]) -> list[str]:
    servers = kit.host_config.get("mcp_servers")
    if not isinstance(servers, Mapping):
        return []
    return [
        str(name) for name in servers if str(dig(servers[name], ("enabled",))).lower() not in ("false", "no", "off")
    ]


def never_called(database: sqlite3.Connection, servers: Iterable[str], session_ids: Iterable[str]) -> list[str]:
    """A call's whole text is searched, since a deferred tool is named only in the arguments of `tool_call`."""
    unused = {server: _pattern(server) for server in servers}
    for session_id in session_ids:
        if not unused:
            break
        for (calls,) in database.execute(_CALLS, (session_id,)):
            unused = {server: pattern for server, pattern in unused.items() if not pattern.search(calls)}
    return list(unused)


def schema_shares(kit: Kit[Any], database: sqlite3.Connection, platform: str) -> Mapping[str, float]:
    """Each server's share of the platform's tool schemas. Empty if that is not known."""
    if isinstance(measured := _file(kit).read().get(f"on {platform}"), dict):
        return measured
    with suppress(sqlite3.OperationalError, TypeError, LookupError, ValueError):  # only newer Hermes keeps them
        tools = json.loads(database.execute(_PINNED_TOOLS, (platform,)).fetchone()[0])["tools"]
        return _shares({tool["function"]["name"]: len(json.dumps(tool)) for tool in tools}, enabled(kit))
    return {}


def _file(kit: Kit[Any]) -> JsonFile:
    return JsonFile(kit.data_dir / "servers.json", version=1, durable=False)


def _pattern(server: str) -> re.Pattern[str]:
    return re.compile(f"mcp__?{re.sub('[^A-Za-z0-9_]', '_', server)}_")


def _shares(chars: Mapping[str, int], servers: Iterable[str]) -> dict[str, float]:
    total = sum(chars.values()) or 1
    return {
        server: sum(size for tool, size in chars.items() if _pattern(server).match(tool)) / total for server in servers
    }
