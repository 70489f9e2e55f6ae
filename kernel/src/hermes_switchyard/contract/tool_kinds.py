"""What kind of thing a tool does, and whether a call to it failed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal

ToolKind = Literal["read", "write", "exec", "other"]

_NAMES: Mapping[str, ToolKind] = {
    "delegate_task": "other",
    "execute_code": "exec",
    "process": "exec",
    "process_manage": "exec",
    "skill_manage": "write",
    "terminal": "exec",
    "todo_list": "other",
}
# Most cautious first, so that `get_or_create_page` is a write.
_VERBS: Mapping[ToolKind, str] = {
    "write": "add append apply create delete deploy edit insert merge move patch post publish put remove rename "
    "save send set update upload write",
    "exec": "bash eval exec execute run shell",
    "read": "analyze describe extract fetch find get grep inspect list lookup read search show snapshot view",
}


@lru_cache(maxsize=1024)
def tool_kind(name: str) -> ToolKind:
    if name in _NAMES:
        return _NAMES[name]
    words = {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)}
    return next((kind for kind, verbs in _VERBS.items() if words.intersection(verbs.split())), "other")


def failed(status: str, data: Mapping[str, Any]) -> bool:
    return (
        status != "ok"
        or data.get("exit_code") not in (0, None)
        or data.get("success") is False
        or data.get("status") == "error"
        or bool(data.get("error"))
    )
