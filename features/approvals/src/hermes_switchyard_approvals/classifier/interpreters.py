"""Programs that are given code: shells, Python, database clients, `sed` and `awk`."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..verdict import Finding
from . import effects, paths, python, snippets, variables, verbs
from .invocation import Invocation
from .syntax import EXPANDED, OUTPUT, Command, source
from .table import matches

if TYPE_CHECKING:
    from .shell import Shell

_DOWNLOADERS = {"curl", "wget", "http", "https", "xh", "fetch", "iwr", "irm"}
_LOOK_BACK = 8


def downloads(commands: Iterable[Command]) -> bool:
    return any(_DOWNLOADERS.intersection(command.words[:_LOOK_BACK]) for command in commands)


def code(shell: Shell, call: Invocation, language: str, text: str) -> Iterator[Finding]:
    # An expanded value may hold any code at all.
    if EXPANDED in text:
        yield call.finding("dynamic")
    if text.startswith(OUTPUT) and downloads(call.command.substituted):
        yield call.finding("remote_code")
    if language == "shell":
        yield from effects.elsewhere(call, shell.script(source(text)))
    elif language == "python":
        yield from python.findings(source(text), shell)
    else:
        finding = call.finding(snippets.LANGUAGES[language](source(text)))
        shared = language == "sql" and verbs.names_shared_system(word for word in call.words if text not in word)
        yield variables.aimed(finding) if shared else finding
        for command in snippets.shelled_out(source(text)):
            yield from shell.script(command)


def findings(shell: Shell, call: Invocation) -> Iterator[Finding]:
    program, arguments = call.program, call.arguments
    rules = matches(program.rules, arguments)
    yield from (call.finding(rule.reason) for rule in rules)
    texts, files = _code_and_files(call)
    for text in texts:
        yield from code(shell, call, program.language, text)
    use = paths.writing if arguments.has("-i", "-I", "--in-place") else paths.reading
    uses = [(use, path) for path in files] + [(paths.writing, path) for path in arguments.values(program.output)]
    yield from shell.files(uses, call.subject)
    if not texts and not rules:
        yield from _unseen(shell, call)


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
    return call.program.operands != "script" or call.arguments.operands[:1] in ([], ["-"]) or call.arguments.has("-s")


def _unseen(shell: Shell, call: Invocation) -> Iterator[Finding]:
    """The code is in a file or comes down a pipe, so only names and neighbours say anything about it."""
    command, arguments = call.command, call.arguments
    piped = list(_upstream(command)) if _reads_stdin(call) else []
    if downloads(piped) or (downloads(command.substituted) and EXPANDED in "".join(arguments.operands[:1])):
        yield call.finding("remote_code")
    if not _reads_stdin(call):
        script = "./" + posixpath.basename(arguments.operands[0])
        yield from shell.command(Command([script, *call.words[arguments.positions[0] + 1 :]]))
        return
    fed = piped or command.reads or arguments.has("-f", "--file")
    unseen = call.finding("script")
    yield variables.aimed(unseen) if fed and verbs.names_shared_system(command.words) else unseen
    for feeder in piped[:1]:
        printed = next((at + 1 for at, word in enumerate(feeder.words) if word in ("echo", "printf")), 0)
        text = (
            " ".join(word for word in feeder.words[printed:] if word not in ("-e", "-n")) if printed else feeder.stdin
        )
        yield from code(shell, call, call.program.language, text or "")


def _upstream(command: Command) -> Iterator[Command]:
    for _ in range(_LOOK_BACK):
        if command.upstream is None:
            return
        yield (command := command.upstream)
