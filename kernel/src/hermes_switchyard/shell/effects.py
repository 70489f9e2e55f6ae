"""What one program does with its arguments, by the table and, where that is silent, by general rules."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from . import addresses, verbs
from .actions import RISKS, Risk
from .invocation import Invocation
from .syntax import Simple
from .table import UNLISTED, Rule, first_match, matches
from .words import OUTPUT

_NAME = re.compile(r"[A-Za-z][\w:-]*")
_PYTHON = re.compile(r"(?:py(?:py)?)?[\d.]*(?:-django[\d.]+)?")
_FORMATS_DISK = re.compile(r"(?:mk(?:e2|dos|nt|exfat)?|new)fs(?:_\w+)?|mkswap")
_SOCKETS = ("nc", "ncat", "netcat", "socat")
_HELP = {"aws": ("help",)}
_ALARMING_FLAG = re.compile(
    r"(?:--|-(?=rm$))(delete|destroy|purge|drop|wipe|erase|unregister|(?<!--)rm|publish|deploy|upload|push|send)"
    r"(?:-all|-force)?"
)
# Clients of query languages are many, and their statements are alike.
_DESTROYING_STATEMENT = re.compile(r"(?:^|[;)] *|\bDETACH )(?:DELETE|DROP|TRUNCATE) \w")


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


def actions(call: Invocation) -> Iterator[str]:
    """What the program itself does, leaving aside its files."""
    for action in _declared(call):
        action = verbs.aimed(action, call.words)
        if RISKS[action] is Risk.CONSEQUENTIAL and action != "credentials" and rehearses(call):
            listed = call.program.service or first_match(call.program.rules, call.arguments)
            action = "dry_run" if listed else "script"
        yield action


def tasks(call: Invocation) -> tuple[str, ...]:
    """The targets given to a task runner. One that is given none builds."""
    program, arguments = call.program, call.arguments
    rule = first_match(program.tasks, arguments)
    if rule is None or matches(program.rules, arguments):
        return tuple(_flagged_tasks(call))
    operands = arguments.operands[rule.match(arguments) :]
    first, *rest = [task for task in operands if "=" not in task and not task.isdigit()] or ["build"]
    return first, *filter(_NAME.fullmatch, rest)


def _declared(call: Invocation) -> Iterator[str]:
    program, arguments = call.program, call.arguments
    if OUTPUT in arguments.operands and any(rule.flags for rule in program.rules):
        yield "dynamic"
    if rules := matches(program.rules, arguments):
        yield from _of_request(call, rules) if program.requests else (rule.action for rule in rules)
        yield from map(verbs.of_target, _flagged_tasks(call))
    elif named := tasks(call):
        yield from map(verbs.of_target, named)
    elif program.service:
        yield _of_service(call)
    else:
        yield from _guessed(call)
    if program.migrates and not any(rule.action == "builds" for rule in rules) and verbs.undoes(arguments.operands):
        yield "destroys"
    yield from _implied(call)


def _implied(call: Invocation) -> Iterator[str]:
    """What no rule can say, as it depends on a command's input or on the words of a program that it starts."""
    command, operands = call.command, call.arguments.operands
    if call.name == "kill":  # of what `pgrep` finds, as with `pkill`
        for finder in (inner for inner in command.substituted if inner.words[:1] in (["pgrep"], ["pidof"])):
            yield from _declared(Invocation.of(Simple(["pkill", finder.words[-1]])))
    if call.name in _SOCKETS and command.is_fed and not any(map(addresses.is_loopback, operands)):
        yield "sends"
    if operands[:1] == ["run"] and verbs.undoes_migration(" ".join(call.words[1:6])):
        yield "destroys"


def _of_request(call: Invocation, rules: list[Rule]) -> Iterator[str]:
    named = [operand for operand in call.arguments.operands if "/" in operand or ":" in operand or "." in operand]
    local = named and all(map(addresses.is_loopback, named))
    yield from ("unknown" if local and rule.action == "sends" else rule.action for rule in rules)
    # With `-G` the data becomes the query.
    query = "&".join(call.arguments.values(["-d", "--data", "--data-urlencode"])) if call.arguments.has("-G") else ""
    yield from (addresses.of_fetching(f"{address}?{query}" if query else address) for address in named)


def _flagged_tasks(call: Invocation) -> list[str]:
    """`tox -e py311,lint` and `nox -s docs` name their targets in a flag. One that is a Python version tests."""
    names = [name for value in call.arguments.values(call.program.task_flags) for name in value.split(",")]
    return ["test" if _PYTHON.fullmatch(name) else name for name in names]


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
    for word in filter(_NAME.fullmatch, call.arguments.operands[: 5 if call.program.migrates else 3]):
        if (found := verbs.of_task(word)) == "builds" or verbs.actions(word)[:1] == ["reads"]:
            break
        if found != "script" or verbs.names_secret(word):
            yield "credentials" if found == "script" else found
    yield from (verbs.of_task(flag[1]) for flag in map(_ALARMING_FLAG.fullmatch, call.arguments.flags) if flag)
    if not is_script and any(map(_DESTROYING_STATEMENT.search, call.arguments.operands)):
        yield "destroys"
