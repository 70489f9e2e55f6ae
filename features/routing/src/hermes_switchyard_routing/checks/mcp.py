"""What is wrong with the MCP servers that a JSON, YAML or TOML file declares."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import PureWindowsPath
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import yaml

PARSERS: Mapping[str, Callable[[str], Any]] = {
    ".json": json.loads,
    ".toml": tomllib.loads,
    ".yaml": lambda text: next(yaml.safe_load_all(text), None),
    ".yml": lambda text: next(yaml.safe_load_all(text), None),
}

_SERVER_KEYS = ("mcpServers", "mcp_servers")
_LAUNCHERS = frozenset({"npx", "bunx", "pnpx", "uvx", "pipx", "dlx"})
_PACKAGE_OPTIONS = ("--from", "--package", "--spec")
_VALUE_OPTIONS = ("--python", "--with", "--index", "--index-url", "--registry")
_PINNED = re.compile(r"(?:@|==)v?\d+(?:\.\d+){2}[\w.+-]*$|==\d[\w.]*$|[@#][0-9a-f]{40}$|^[./]")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Fault(NamedTuple):
    rule: str
    severity: str
    server: str = ""


def faults(text: str, name: str, suffix: str) -> Iterator[Fault]:
    if suffix != ".json" and not any(key in text for key in _SERVER_KEYS):
        return
    try:
        document = PARSERS[suffix](text)
    except (ValueError, RecursionError, yaml.YAMLError):
        yield Fault("invalid_json" if suffix == ".json" else "invalid_mcp_config", "medium")
        return
    keys = (*_SERVER_KEYS, "servers") if "mcp" in name.lower() else _SERVER_KEYS
    for servers in (document.get(key) for key in keys if isinstance(document, dict)):
        if isinstance(servers, dict):
            yield from (Fault(*found, str(server)) for server, entry in servers.items() for found in _review(entry))
        elif servers is not None:
            yield Fault("invalid_mcp_config", "medium")


def _review(entry: object) -> Iterator[tuple[str, str]]:
    fields = entry if isinstance(entry, dict) else {}
    command, arguments, url = fields.get("command"), fields.get("args") or [], fields.get("url")
    if not (isinstance(command or url, str) and isinstance(arguments, list)):
        yield "invalid_mcp_entry", "medium"
        return
    words = [*(command or "").split(), *(word for word in arguments if isinstance(word, str))]
    if _is_unpinned(words):
        yield "unpinned_mcp_launcher", "medium"
    if any(isinstance(word, str) and _is_unencrypted(word) for word in (url, *words)):
        yield "unencrypted_mcp_endpoint", "high"


def _is_unpinned(words: list[str]) -> bool:
    """A launcher fetches whatever is newest unless it is given a version."""
    start = next((at for at, word in enumerate(words) if PureWindowsPath(word).stem.lower() in _LAUNCHERS), None)
    if start is None:
        return False
    rest = iter(words[start + 1 :])
    for word in rest:
        option, _, value = word.partition("=")
        if option in _PACKAGE_OPTIONS:
            return not _PINNED.search(value or next(rest, ""))
        if word in _VALUE_OPTIONS:
            next(rest, "")
        elif not word.startswith("-") and word != "run":
            return not _PINNED.search(word)
    return True


def _is_unencrypted(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "ws") and parts.hostname not in _LOOPBACK
