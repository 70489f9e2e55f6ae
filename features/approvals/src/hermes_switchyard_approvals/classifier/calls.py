"""Which part of each tool call says what it will do."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ..verdict import REASONS, Finding, Risk, Verdict
from . import paths, python, snippets, verbs
from .shell import Shell
from .syntax import MAX_CHARS
from .table import Table

_PATCHED_FILE = re.compile(r"^\*\*\*[ \t]*(Update|Add|Delete|Move)[ \t]+File:(.+)$", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n")
_PROHIBITION = re.compile(r"\b(?:not|never|without|avoid|don.t|whether|why|how)\b", re.IGNORECASE)
_ORDERED = re.compile(r"`([^`]+)`|\b(?:[Rr]un|[Ee]xecute|then|and)\b:?\s(?=([^`,]{1,300}))|^(?=([^`,]{1,300}))")
_VALUABLE = re.compile(r"\b(?:databases?|buckets?|clusters?|backups?|customers|accounts|npm|pypi)\b", re.IGNORECASE)
_SEEN_BY_OTHERS = {
    "comment",
    "email",
    "event",
    "gist",
    "invoice",
    "issue",
    "message",
    "payment",
    "pull",
    "repository",
    "review",
}


def classify_command(command: str, table: Table) -> Verdict:
    return Verdict(tuple(dict.fromkeys(Shell(table).script(command))))


def classify_call(tool: str, args: Mapping[str, Any], table: Table) -> Verdict | None:
    """`None` for a tool that is not covered."""
    findings = tuple(dict.fromkeys(_findings(tool, args, Shell(table))))
    return Verdict(findings) if findings else None


def _findings(tool: str, args: Mapping[str, Any], shell: Shell) -> Iterator[Finding]:
    subject = f"`{tool}`"
    if own := shell.table.own.get(tool):
        yield Finding(own[0].reason, subject)
    elif tool in ("terminal", "execute_code"):
        yield from _code(tool, args, shell)
    elif tool in ("write_file", "patch"):
        yield Finding("edits", subject)
        yield from shell.files([(paths.writing, str(args.get("path") or "."))], subject)
        for action, names in _PATCHED_FILE.findall(str(args.get("patch") or "")):
            use = paths.removing if action == "Delete" else paths.writing
            yield from shell.files([(use, name.strip()) for name in names.split("->")], subject)
    elif tool == "read_file":
        yield from shell.files([(paths.reading, str(args.get("path")))], subject)
    elif tool == "delegate_task":
        yield Finding("delegates", subject)
        yield from _delegated("\n".join(_strings(args)), shell)
    elif tool.startswith("mcp_"):
        yield from _mcp(tool, args, shell)


def _code(tool: str, args: Mapping[str, Any], shell: Shell) -> Iterator[Finding]:
    text = args.get("command" if tool == "terminal" else "code")
    if not isinstance(text, str):
        yield Finding("unparsed", "This call")
    elif tool == "terminal":
        yield from (shell.entering(str(args["workdir"])) if args.get("workdir") else shell).script(text)
        yield Finding("reads", "This command")
    else:
        yield from python.findings(text, shell)


def _strings(value: object) -> Iterator[str]:
    pending = [value]
    while pending:
        match pending.pop():
            case str(text):
                yield text
            case dict(fields):
                pending += fields.values()
            case list(items):
                pending += items


def _delegated(goal: str, shell: Shell) -> Iterator[Finding]:
    """A goal is prose, so only an outright order counts. The subagent's own calls are gated as they come."""
    if len(goal) > MAX_CHARS:
        yield Finding("too_large", "This task")
        return
    for sentence in _SENTENCE_END.split(goal):
        if _PROHIBITION.search(sentence):
            continue
        for order in map("".join, _ORDERED.findall(sentence)):
            words = order.rstrip(".!").split() or [""]
            if words[0].islower() and shell.table.program(words[0]) and (f"`{order}`" in sentence or words[1:]):
                yield from (f for f in shell.script(" ".join(words)) if f.risk is Risk.CONSEQUENTIAL)
            reason = next(iter(verbs.reasons(words[0])), "reads")
            aimed = verbs.names_shared_system(words[:6]) or _VALUABLE.search(" ".join(words[:6]))
            if aimed and REASONS[reason][0] is Risk.CONSEQUENTIAL:
                yield Finding(reason, "This task")


def _mcp(tool: str, args: Mapping[str, Any], shell: Shell) -> Iterator[Finding]:
    subject = f"`{tool}`"
    action = tool.rpartition("__")[2] if "__" in tool else tool.split("_", 2)[-1]
    words, found = verbs.words(action), verbs.reasons(action)
    statement = next((args[key] for key in ("sql", "statement", "query") if isinstance(args.get(key), str)), None)
    # After a verb that reads, the rest are nouns (`get_release`) unless something joins them (`find_and_delete`).
    if found[:1] == ["reads"] and not {"and", "or", "then"} & set(words) and "unknown" not in found:
        found = [reason for reason in found if reason in ("reads", "destroys")]
    if statement is not None and ("sql" in args or {"sql", "query"} & set(words)) and "search" not in words:
        found = [snippets.sql(statement) if len(statement) <= MAX_CHARS else "too_large"]
    if "unknown" in found and _SEEN_BY_OTHERS.intersection(words):
        found.append("publishes")
    if verbs.names_secret(action):
        found.append("credentials")
    yield from (Finding("unknown" if reason == "builds" else reason, subject) for reason in found or ["unknown"])
    if isinstance(command := args.get("command"), str):
        yield from shell.script(command)
    if isinstance(path := args.get("path"), str):
        yield from shell.files([(paths.reading if set(found) == {"reads"} else paths.writing, path)], subject)


def call_text(tool: str, args: Mapping[str, Any]) -> str:
    """The part of a call that a person, or Jev, needs to see."""
    key = {"terminal": "command", "execute_code": "code", "write_file": "path", "read_file": "path"}.get(tool, "")
    return (
        args[key] if isinstance(args.get(key), str) else f"{tool} {json.dumps(args, ensure_ascii=False, default=str)}"
    )
