"""The profile that this thread serves: its home, configuration and keys."""

from __future__ import annotations

import inspect
import os
import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from . import internals

_SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)$")


def home() -> Path:
    get_home = internals.HOME.find()
    return Path(get_home() if get_home else os.environ.get("HERMES_HOME") or Path.home() / ".hermes")


def config() -> Mapping[str, Any]:
    """The serving profile's configuration, cached by Hermes until the file changes."""
    if load := internals.CONFIG.find():
        return load() or {}
    from .config_file import read

    return read(home())


def secret(name: str) -> str:
    """A key of the serving profile. With no profile in scope, a multi-profile gateway has none to give."""
    try:
        return ((internals.SECRET.find() or os.getenv)(name) or "").strip()
    except Exception:
        return ""


def known_secrets() -> list[str]:
    """The values of the profile's keys, so that one with no recognisable shape is masked too."""
    in_scope = internals.SECRET_SCOPE.find()
    scopes = (os.environ, (in_scope and in_scope()) or {})  # a scope holds only the profile's `.env`
    values = {scope.get(name, "").strip() for scope in scopes for name in list(scope) if _SECRET_VARIABLE.search(name)}
    return [value for value in values if len(value) >= 12]


@cache
def scrubber() -> Callable[[str], str] | None:
    """Hermes's scrubber, whatever the user's display preference, with URL credentials if it can do them."""
    scrub = internals.SCRUBBER.find()
    if scrub is None:
        return None
    accepted = inspect.signature(scrub).parameters
    return partial(scrub, **{option: True for option in ("force", "redact_url_credentials") if option in accepted})
