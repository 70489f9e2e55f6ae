"""Which part of each tool call says what it will do."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from itertools import filterfalse
from textwrap import dedent
from typing import Any

from attrs import evolve

from hermes_switchyard.shell import FileUse, addresses, parse, snippets, verbs
from hermes_switchyard.shell.steps import Use
from hermes_switchyard.shell.table import program
from hermes_switchyard.shell.walk import MAX_CHARS

from ..evidence import Site
from ..verdict import Finding, Risk, Verdict
from .commands import Judge
from .own_rules import OwnRules

_PATCHED_FILE = re.compile(r"^\*\*\*[ \t]*(Update|Add|Delete|Move)[ \t]+File:(.+)$", re.MULTILINE)
_FILE_TOOLS: Mapping[str, Use] = {"read_file": "read", "write_file": "overwrite", "patch": "edit"}
_PATCH_ACTIONS: Mapping[str, Use] = {"Update": "edit", "Add": "overwrite", "Delete": "remove", "Move": "move"}
_HTTP_METHODS = {"get": "reads", "head": "reads", "put": "sends", "patch": "sends"}
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n")
_PROHIBITION = re.compile(r"\b(?:not|never|without|avoid|don.t|whether|why|how)\b", re.IGNORECASE)
_QUOTED = re.compile(r"`([^`\s]+ [^`]+)`")
_ORDER = re.compile(r"(?:^|\b(?:[Rr]un|[Ee]xecute|then|and):? )(?=([^`,]{1,300}))")
_VALUABLE = re.compile(r"\b(?:prod|production|databases?|buckets?|clusters?|backups?|customers|npm|pypi)\b", re.I)
_LOOKUPS = ("count", "fetch", "find", "lookup", "query", "retrieve", "search")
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


def classify_command(command: str, own: OwnRules, site: Site | None = None) -> Verdict:
    """With no site, nothing is looked at."""
    return Verdict(tuple(dict.fromkeys(Judge(own, site or Site()).command(command))))


def classify_call(
    tool: str, args: Mapping[str, Any], own: OwnRules, site: Site | None = None, *, tools_checked: bool = False
) -> Verdict | None:
    """`None` for a tool that is not covered. `site` has entered the call's `workdir` already."""
    findings = tuple(dict.fromkeys(_findings(tool, args, Judge(own, site or Site(), tools_checked))))
    return Verdict(findings) if findings else None


def classify_input(text: str, command: str, own: OwnRules, site: Site) -> Verdict:
    """Text typed into a running `command`. It may be a password, so it is never left unknown for Jev to see."""
    judge = Judge(own, evolve(site, folder=None))  # earlier input may have moved it
    started = set(judge.command(command))
    as_input = judge.command(f"{command.strip()} <<< {shlex.quote(dedent(text))}") if command else ()
    found = [finding for finding in as_input if finding not in started]
    # Behind `ssh`, or a program that the table does not know, there may be a shell.
    if not any(step.entry.language in ("python", "sql", "javascript") for step in parse(command).steps):
        found += [finding for finding in Judge(own, Site()).command(text) if finding.reason != "unparsed"]
    alarms = (Finding(finding.reason, finding.subject) for finding in found if Verdict((finding,)).alarm)
    return Verdict((Finding("unproven", "This input"), *dict.fromkeys(alarms)))


def _findings(tool: str, args: Mapping[str, Any], judge: Judge) -> Iterator[Finding]:
    subject = f"`{tool}`"
    if own := judge.own.get(tool):
        yield Finding(own[0].action, subject)
    elif tool in ("terminal", "execute_code"):
        yield from _code(tool, args, judge)
    elif tool in ("write_file", "patch", "read_file"):
        yield from _file_tool(tool, args, judge)
    elif tool == "delegate_task":
        yield Finding("delegates", subject)
        yield from _delegated("\n".join(_strings(args)), judge)
    elif tool.startswith("mcp_"):
        yield from _mcp(tool, args, judge)


def file_uses(tool: str, args: Mapping[str, Any]) -> list[FileUse]:
    """The files that a call to one of Hermes's file tools names."""
    uses = [FileUse(_FILE_TOOLS[tool], str(args["path"]))] if tool in _FILE_TOOLS and args.get("path") else []
    for action, names in _PATCHED_FILE.findall(str(args.get("patch") or "")):
        origin, _, target = (name.strip() for name in names.partition("->"))
        uses.append(FileUse(_PATCH_ACTIONS[action], origin))
        uses += [FileUse("overwrite", target, sources=(origin,))] if target else []
    return uses


def _file_tool(tool: str, args: Mapping[str, Any], judge: Judge) -> Iterator[Finding]:
    """Editing is what these tools are for, so a write matters only where its path does."""
    subject = f"`{tool}`"
    yield Finding("reads" if tool == "read_file" else "edits", subject)
    for file in file_uses(tool, args):
        yield from judge.files([file if file.use in ("read", "remove") else FileUse("create", file.path)], subject)


def _code(tool: str, args: Mapping[str, Any], judge: Judge) -> Iterator[Finding]:
    text = args.get("command" if tool == "terminal" else "code")
    if not isinstance(text, str):
        yield Finding("unparsed", "This call")
    elif tool == "terminal":
        yield from judge.command(text)
        yield Finding("reads", "This command")
    else:
        yield from judge.python(text)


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


def _delegated(goal: str, judge: Judge) -> Iterator[Finding]:
    """A goal is prose, so only an outright order counts. The subagent's own calls are gated as they come."""
    if len(goal) > MAX_CHARS:
        yield Finding("too_large", "This task")
        return
    for sentence in filterfalse(_PROHIBITION.search, _SENTENCE_END.split(goal)):
        for command in _QUOTED.findall(sentence):
            yield from (finding for finding in judge.command(command) if finding.risk is Risk.CONSEQUENTIAL)
        for order in _ORDER.findall(sentence):
            yield from _ordered(order.rstrip(".!").split()[:8] or [""], judge)


def _ordered(words: list[str], judge: Judge) -> Iterator[Finding]:
    # Many programs are named after everyday words (`write`, `format`, `pass`), so prose must look like a command.
    entry = program(words[0])
    if entry and (entry.operands == "subcommands" or "".join(words[1:2]).startswith("-")):
        found = judge.command(shlex.join(words))
        yield from (f for f in found if f.reason in ("destroys", "discards", "publishes"))
    reason = next(iter(verbs.actions(words[0])), "reads")
    if reason not in verbs.HARMLESS and _VALUABLE.search(" ".join(words[:4])):
        yield Finding(reason, "This task")


def _mcp(tool: str, args: Mapping[str, Any], judge: Judge) -> Iterator[Finding]:
    subject = f"`{tool}`"
    action = tool.rpartition("__")[2] if "__" in tool else tool.split("_", 2)[-1]
    words, found = verbs.words(action), verbs.actions(action)
    statement = next((args[key] for key in ("sql", "statement", "query") if isinstance(args.get(key), str)), None)
    # After a verb that reads, the rest are nouns (`get_release`) unless something joins them (`find_and_delete`).
    if found[:1] == ["reads"] and not {"and", "or", "then"} & set(words) and "unknown" not in found:
        found = [reason for reason in found if reason in ("reads", "destroys")]
    # `clear_history` and `find_and_fix` hold a word that reads, but are not led by it alone.
    if set(found) == {"reads"} and ("and" in words or not verbs.PLAIN_READS.union(_LOOKUPS).intersection(words[:2])):
        found = ["unknown"]
    if statement is not None and ("sql" in args or {"sql", "query"} & set(words)) and "search" not in words:
        found = [snippets.sql(statement) if len(statement) <= MAX_CHARS else "too_large"]
    found = [*(found or ["unknown"]), *_ordered_by_arguments(args)]
    if "unknown" in found and _SEEN_BY_OTHERS.intersection(words):
        found.append("publishes")
    if verbs.names_secret(action):
        found.append("credentials")
    yield from (Finding("unknown" if reason == "builds" else reason, subject) for reason in found)
    if isinstance(command := args.get("command"), str):
        yield from judge.command(command)
    if isinstance(path := args.get("path"), str):
        yield from judge.files([FileUse("read" if set(found) == {"reads"} else "edit", path)], subject)


def _ordered_by_arguments(args: Mapping[str, Any]) -> Iterator[str]:
    """A general tool, such as `fetch`, takes its verb as an argument."""
    for key, value in args.items():
        if not isinstance(value, str):
            continue
        if key.lower() in ("method", "http_method", "action", "operation", "op", "verb"):
            method = _HTTP_METHODS.get(value.lower())
            yield from [method] if method else verbs.actions(value[:200]) or ["unknown"]
        elif key.lower() in ("url", "uri", "endpoint"):
            yield addresses.of_fetching(value[:MAX_CHARS])


def call_text(tool: str, args: Mapping[str, Any]) -> str:
    """The part of a call that a person, or Jev, needs to see."""
    key = {"terminal": "command", "execute_code": "code", "write_file": "path", "read_file": "path"}.get(tool, "")
    return (
        args[key] if isinstance(args.get(key), str) else f"{tool} {json.dumps(args, ensure_ascii=False, default=str)}"
    )
