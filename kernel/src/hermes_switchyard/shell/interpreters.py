"""Programs that are given code: shells, Python, database clients, `sed` and `awk`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator

from attrs import evolve

from . import files, snippets, verbs
from .invocation import Invocation, Reading
from .steps import Code
from .syntax import Simple
from .table import matches
from .words import EXPANDED, OUTPUT, source

_DOWNLOADERS = {"curl", "wget", "http", "https", "xh", "fetch", "iwr", "irm"}
_DECODERS = {"base64", "base32", "xxd", "uudecode"}
_DUMP = re.compile(r"(?i)dump|backup|\.bak\b")
_LOOK_BACK = 8


def origin(commands: Iterable[Simple]) -> str | None:
    """The action of running what these commands print, if they fetch or decode it."""
    programs = {word for command in commands for word in command.words[:_LOOK_BACK]}
    return "remote_code" if programs & _DOWNLOADERS else "encoded_code" if programs & _DECODERS else None


def add_code(reading: Reading, call: Invocation, language: str, text: str) -> None:
    # An expanded value may hold any code at all.
    if EXPANDED in text:
        reading.actions.append("dynamic")
    if text.startswith(OUTPUT) and (hidden := origin(call.command.substituted)):
        reading.actions.append(hidden)
    if language == "shell":
        reading.scripts.append(text)
        reading.wraps = True
        return
    code = source(text)
    reading.code.append(Code(language, code))
    if language in snippets.LANGUAGES:
        action = snippets.LANGUAGES[language](code)
        addresses = (word for word in call.words if text not in word)
        reading.actions.append(verbs.aimed(action, addresses) if language == "sql" else action)
        reading.scripts += snippets.shelled_out(code)


def read(call: Invocation) -> Reading:
    program, arguments = call.program, call.arguments
    reading = Reading([rule.action for rule in matches(program.rules, arguments)])
    texts, paths = _code_and_files(call)
    in_place = arguments.has("-i", "-I", "--in-place")
    keeps_nothing = program.language == "sed" and texts in (["d"], ["1,$d"])
    reading.files = files.used(("empty" if keeps_nothing else "edit") if in_place else "read", paths)
    reading.files += files.outputs(call, arguments)
    if not texts and not reading.actions:
        _add_unseen(reading, call)
    for text in texts:
        add_code(reading, call, program.language, text)
    return reading


def _code_and_files(call: Invocation) -> tuple[list[str], list[str]]:
    language, arguments = call.program.language, call.arguments
    texts, operands = arguments.values(call.program.code), list(filter(None, arguments.operands))
    if language in ("sed", "awk"):
        if texts or arguments.has("-f", "--file"):
            return ["\n".join(texts)], operands
        return operands[:1], operands[1:]
    if language == "shell" and arguments.has("-c") and not call.program.runs:
        return operands[:1], []
    if language == "sql":
        texts += [operand for operand in operands[1:] if " " in operand or operand.startswith(".")]
    if call.command.stdin is not None and _reads_stdin(call) and (language == "sql" or not texts):
        texts.append(call.command.stdin)
    return texts, operands if language == "perl" and texts else []


def _reads_stdin(call: Invocation) -> bool:
    told_to = call.program.language != "python" and call.arguments.has("-s")  # to Python it means no user site
    return told_to or call.program.operands != "script" or call.arguments.operands[:1] in ([], ["-"])


def _add_unseen(reading: Reading, call: Invocation) -> None:
    """The code is in a file or comes down a pipe, so only names and neighbours say anything about it."""
    command, arguments = call.command, call.arguments
    piped = list(_upstream(command)) if _reads_stdin(call) else []
    if hidden := origin(piped + (command.substituted if EXPANDED in "".join(arguments.operands[:1]) else [])):
        reading.actions.append(hidden)
    if not _reads_stdin(call):
        words = ["./" + posixpath.basename(arguments.operands[0]), *call.words[arguments.positions[0] + 1 :]]
        reading.commands.append(evolve(command, words=words))
        reading.wraps = True
        return
    fed = piped or arguments.has("-f", "--file") or any(file.use == "read" for file in command.redirections)
    reading.actions.append(verbs.aimed("script", command.words) if fed else "script")
    inputs = [file.path for file in command.redirections if file.use == "read"] + arguments.values(["-f", "--file"])
    inputs += [word for feeder in piped if feeder.words[:1] not in (["echo"], ["printf"]) for word in feeder.words]
    if call.program.language == "sql" and any(map(_DUMP.search, inputs)):
        reading.actions.append("destroys")  # a dump replaces the tables that it holds
    for feeder in piped[:1]:
        printed = next((at + 1 for at, word in enumerate(feeder.words) if word in ("echo", "printf")), 0)
        text = (
            " ".join(word for word in feeder.words[printed:] if word not in ("-e", "-n")) if printed else feeder.stdin
        )
        add_code(reading, call, call.program.language, text or "")


def _upstream(command: Simple) -> Iterator[Simple]:
    for _ in range(_LOOK_BACK):
        if command.upstream is None:
            return
        yield (command := command.upstream)
