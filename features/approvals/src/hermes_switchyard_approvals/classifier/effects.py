"""What one program does with its arguments, by the table and, where that is silent, by general rules."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from ..verdict import REASONS, Finding, Risk
from . import paths, verbs
from .arguments import Arguments
from .invocation import Invocation
from .paths import Use
from .syntax import OUTPUT
from .table import UNLISTED, first_match, matches

_NAME = re.compile(r"[A-Za-z][\w:-]*")
_FORMATS_DISK = re.compile(r"(?:mk(?:e2|dos|nt|exfat)?|new)fs(?:_\w+)?|mkswap")
_HELP = {"aws": ("help",)}
_ALARMING_FLAG = re.compile(r"--(delete|destroy|purge|drop|wipe|publish|deploy|upload|push|send)(?:-all|-force)?")


def _each(use: Callable[[str], str], start: int = 0) -> Callable[[Arguments], list[Use]]:
    return lambda arguments: [(use, path) for path in arguments.operands[start:]]


def _searched(arguments: Arguments) -> list[Use]:
    return _each(paths.reading, 0 if arguments.has("-e", "-f", "--regexp") else 1)(arguments)


def _streams(arguments: Arguments) -> list[Use]:
    pairs = (operand.partition("=") for operand in arguments.operands)
    return [(paths.writing if key == "of" else paths.reading, path) for key, _, path in pairs if key in ("if", "of")]


def _transferred(
    use: Callable[[str], str], into: Callable[[str], str] = paths.writing
) -> Callable[[Arguments], list[Use]]:
    def uses(arguments: Arguments) -> list[Use]:
        if len(arguments.operands) < 2:
            return _each(use)(arguments)
        *sources, target = arguments.operands
        # Starting a project's settings from their template shows no secret.
        if sources == [f"{target}.example"] or sources == [f"{target}.sample"]:
            return []
        emptied = sources == ["/dev/null"] or (target == "/dev/null" and use is paths.overhauling)
        return [*((use, path) for path in sources), (paths.removing if emptied else into, target)]

    return uses


OPERANDS: Mapping[str, Callable[[Arguments], list[Use]]] = {
    "text": lambda _: [],
    "subcommands": lambda _: [],
    "script": lambda _: [],
    "read": _each(paths.reading),
    "search": _searched,
    "write": _each(paths.writing),
    "filter": lambda arguments: _each(paths.reading)(arguments) + _each(paths.writing, 1)(arguments),
    "own": _each(paths.overhauling),
    "remove": _each(paths.removing),
    "streams": _streams,
    "copy": _transferred(paths.reading),
    "upload": _transferred(paths.reading, paths.uploading),
    "move": _transferred(paths.overhauling),
}


def path_uses(call: Invocation) -> list[Use]:
    written: list[Use] = [(paths.writing, path) for path in call.arguments.values(call.program.output)]
    return OPERANDS[call.program.operands](call.arguments) + written


def asks_for_help(call: Invocation) -> bool:
    program, words = call.program, call.words
    if program is UNLISTED or not words:
        return False
    if len(words) == 1:
        return words[0] in ("--help", "--version", "-version")
    if program.operands != "subcommands" or not all(map(_NAME.fullmatch, words[:-1])):
        return False
    # `run` and its kin hand the flag to something else, which may ignore it.
    if program.service:
        flags = _HELP.get(call.name, ("--help", "-help", "-h"))
        return words[-1] in flags and not {"run", "exec", "ssh"}.intersection(words)
    return words[1:] == ["--help"] and first_match(program.rules, call.arguments) is not None


def rehearses(call: Invocation) -> bool:
    program, arguments = call.program, call.arguments
    if arguments.has("--dry-run", "--dryrun"):
        trusted = program is UNLISTED or program.operands == "subcommands" or program.dry_run
        return bool(trusted) and not {"none", "false"}.intersection(arguments.values(["--dry-run"]))
    return first_match(program.dry_run, arguments) is not None


def reasons(call: Invocation) -> Iterator[str]:
    """What the program itself does, leaving aside its files."""
    for reason in _declared(call):
        if reason in ("unknown", "script") and verbs.names_shared_system(call.words):
            reason = "infrastructure"
        if REASONS[reason][0] is Risk.CONSEQUENTIAL and reason != "credentials" and rehearses(call):
            listed = call.program.service or first_match(call.program.rules, call.arguments)
            reason = "dry_run" if listed else "script"
        yield reason


def elsewhere(call: Invocation, findings: Iterable[Finding]) -> Iterator[Finding]:
    """What could be undone in the project changes a server over `ssh`, and may change the host under `sudo`."""
    place = call.program.elsewhere
    for finding in findings:
        yield finding
        if (
            place
            and Risk.READ_ONLY < finding.risk < Risk.CONSEQUENTIAL
            and finding.reason not in ("dynamic", "dry_run")
        ):
            paths_checked = place == "machine" and finding.reason in ("edits", "cleans", "privileged")
            yield call.finding("privileged" if paths_checked else place)


def _declared(call: Invocation) -> Iterator[str]:
    program, arguments = call.program, call.arguments
    if OUTPUT in arguments.operands and any(rule.flags for rule in program.rules):
        yield "dynamic"
    if rules := matches(program.rules, arguments):
        addresses = [operand for operand in arguments.operands if "/" in operand or ":" in operand or "." in operand]
        local = program.requests and addresses and all(map(paths.is_loopback, addresses))
        yield from ("unknown" if local and rule.reason == "sends" else rule.reason for rule in rules)
    elif rule := first_match(program.tasks, arguments):
        first, *rest = [task for task in arguments.operands[rule.match(arguments) :] if "=" not in task] or ["build"]
        yield verbs.of_task(first)
        yield from (verbs.of_task(task) for task in rest if _NAME.fullmatch(task))
    elif program.service:
        yield _of_service(call)
    else:
        yield from _guessed(call)


def _of_service(call: Invocation) -> str:
    words, arguments = call.words, call.arguments
    # A word after a flag may be that flag's value, so it cannot vouch for the command.
    unflagged = [words[at] for at in arguments.positions if not (at and re.fullmatch(r"-[^=]+", words[at - 1]))]
    return verbs.of_service(unflagged) if arguments.operands else "unknown"


def _guessed(call: Invocation) -> Iterator[str]:
    """A program or subcommand that the table does not list is never read-only, but its words can raise the alarm."""
    stem, suffix = posixpath.splitext(call.name)
    if _FORMATS_DISK.fullmatch(stem):
        yield "destroys"
    is_script = call.program is UNLISTED and (bool(suffix) or "/" in call.command.words[0])
    named = verbs.of_task(stem) if call.program is UNLISTED else "script"
    yield named if is_script or named not in ("script", "builds") else "unknown"
    for word in filter(_NAME.fullmatch, call.arguments.operands[:3]):
        if (found := verbs.of_task(word)) == "builds" or verbs.reasons(word)[:1] == ["reads"]:
            break
        if found != "script" or verbs.names_secret(word):
            yield "credentials" if found == "script" else found
    yield from (verbs.of_task(flag[1]) for flag in map(_ALARMING_FLAG.fullmatch, call.arguments.flags) if flag)
