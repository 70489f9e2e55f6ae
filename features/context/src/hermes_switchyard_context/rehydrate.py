"""`jev_context_rehydrate`: an original back, whole or by line range."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from hermes_switchyard import Decision, ToolCall, ToolError

from .evidence import StoreError, evidence_id, store_of
from .settings import ContextKit


def rehydrate(kit: ContextKit, call: ToolCall) -> Decision[Mapping[str, Any]]:
    key = call.args["evidence_id"]
    try:
        original = store_of(kit).read(key)
    except StoreError as error:
        raise ToolError(error.reason, "the store of originals cannot be opened") from error
    if original is None:
        raise ToolError("evidence_not_found", "nothing is stored under this evidence_id")
    lines = original.splitlines(keepends=True)
    start = int(call.args.get("start_line", 1))
    end = min(int(call.args.get("end_line", len(lines))), len(lines))
    if lines and start > end:
        raise ToolError("invalid_request", f"start_line must not pass end_line, and there are {len(lines)} lines")
    content = "".join(lines[start - 1 : end])
    found = {"evidence_id": key, "start_line": start, "end_line": end, "total_lines": len(lines)}
    found |= {"redacted": evidence_id(original) != key, "content": content}
    amounts = {"rehydrations": 1, "saved_input_tokens": -(len(content) // 4)}
    return Decision("rehydrated", "evidence_found", found, {"lines": end - start + 1}, amounts)
