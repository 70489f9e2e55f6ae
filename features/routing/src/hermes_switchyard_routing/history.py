"""What the conversation holds already. Reading it afresh on each turn is what notices a compaction."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import islice
from typing import Any

from hermes_switchyard import text_of

from .delivery import CLOSING, OPENING, POINTER
from .ranking.situation import History

_RECENT_TURNS = 4
_VIEWED = re.compile(r'\{\s*"success": true,\s*"name": "([^"]+)",(?!\s*"file")')
_LOADED_BY_HERMES = re.compile(
    r'^\[IMPORTANT: The (?:user has invoked the |user launched this \w+ session with the )?"([^"\n]+)" skill',
    re.MULTILINE,
)
_INJECTED = re.compile(f'^{re.escape(OPENING)}([^"\n]+)"', re.MULTILINE)
_POINTED = re.compile(r"^- `([^`\n]+)`", re.MULTILINE)


def skills_in(history: History) -> set[str]:
    """Skills whose text the model can still read, whether routing, the model or the user loaded them."""
    names: set[str] = set()
    for entry in history:
        if entry.get("role") == "tool":
            names.update(match[1] for match in [_VIEWED.match(text_of(entry.get("content")))] if match)
        elif entry.get("role") == "user":
            names.update(loaded_by_hermes(text_of(entry.get("content"))))
            if CLOSING in (added := _added(entry)):
                names.update(_INJECTED.findall(added))
    return names


def loaded_by_hermes(text: str) -> list[str]:
    """In a message or the system prompt: by `/skill`, `hermes -s`, `skills.auto_load` or a channel's binding."""
    return _LOADED_BY_HERMES.findall(text) if "[IMPORTANT: The " in text else []


def recently_pointed_to(history: History) -> set[str]:
    recent = islice((entry for entry in reversed(history) if entry.get("role") == "user"), _RECENT_TURNS)
    return {name for entry in recent for name in _POINTED.findall(_added(entry).partition(POINTER)[2])}


def _added(entry: Mapping[str, Any]) -> str:
    """What was injected after a user's message."""
    sent, typed = text_of(entry.get("api_content")), text_of(entry.get("content"))
    return sent.removeprefix(typed)
