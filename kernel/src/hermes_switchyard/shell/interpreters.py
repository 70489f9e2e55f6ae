"""Programs that are given code: shells, Python, database clients, `sed` and `awk`."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator

from attrs import evolve

from . import files, snippets, verbs
from .invocation import Invocation, Reading
from .steps import Code
from .syntax import Simple
from .table import matches
from .words import EXPANDED, OUTPUT, source

_DOWNLOADERS = {"curl", "wget", "http", "https", "xh", "fetch", "iwr", "irm"}
_LOOK_BACK = 8


def downloads(commands: Iterable[Simple]) -> bool:
    return any(_DOWNLOADERS.intersection(command.words[:_LOOK_BACK]) for command in commands)


def add_code(reading: Reading, call: Invocation, language: str, text: str) -> None:
    # An expanded value may hold any code at all.
    if EXPANDED in text:
        reading.actions.append("dynamic")
    if text.startswith(OUTPUT) and downloads(call.command.substituted):
        reading.actions.append("remote_code")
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
    reading.files = files.used("edit" if arguments.has("-i", "-I", "--in-place") else "read", paths)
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
    if downloads(piped) or (downloads(command.substituted) and EXPANDED in "".join(arguments.operands[:1])):
        reading.actions.append("remote_code")
    if not _reads_stdin(call):
        words = ["./" + posixpath.basename(arguments.operands[0]), *call.words[arguments.positions[0] + 1 :]]
        reading.commands.append(evolve(command, words=words))
        reading.wraps = True
        return
    fed = piped or arguments.has("-f", "--file") or any(file.use == "read" for file in command.redirections)
    reading.actions.append(verbs.aimed("script", command.words) if fed else "script")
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
