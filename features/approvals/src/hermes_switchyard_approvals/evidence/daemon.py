"""Whether a container client is talking to this machine."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from hermes_switchyard.storage import dig

_CHOOSE_A_DAEMON = ("DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST", "CONTAINER_CONNECTION")
_SOCKETS = ("unix://", "npipe://")


def is_remote(named: Sequence[str], variables: Mapping[str, str], *, look: bool) -> bool:
    """`named` are the hosts and contexts in the command's flags. One that cannot be looked up is remote."""
    settings = {**(os.environ if look else {}), **variables}
    chosen = [*named, *(settings[name] for name in _CHOOSE_A_DAEMON if settings.get(name))]
    if not look:
        return not all(name == "default" or name.startswith(_SOCKETS) for name in chosen)
    folder = Path(settings.get("DOCKER_CONFIG") or Path.home() / ".docker")
    chosen = chosen or [_read(folder / "config.json", "currentContext") or "default"]
    return not all(name == "default" or _address(name, folder).startswith(_SOCKETS) for name in chosen)


def _address(name: str, folder: Path) -> str:
    if "://" in name:
        return name
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()
    return _read(folder / "contexts" / "meta" / digest / "meta.json", "Endpoints", "docker", "Host")


def _read(path: Path, *keys: str) -> str:
    try:
        return str(dig(json.loads(path.read_bytes()), keys) or "") if path.is_file() else ""
    except (OSError, ValueError):
        return "unreadable"
