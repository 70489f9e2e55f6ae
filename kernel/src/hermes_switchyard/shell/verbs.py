"""General rules: what the words in a subcommand, script, task or tool name say that it does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

_BY_ACTION = {
    "reads": """cat check count describe diff explain fetch find get head help history info inspect list log logs
        lookup ls ps query read retrieve scan search show stats status tail top tree validate version view wait watch
        whoami""",
    "builds": """analyze assemble audit bench benchmark build bundle ci clean clippy codegen compile cov coverage dev
        doc docs e2e fmt format gen generate lint package preview serve spec start storybook test tests typecheck
        types verify vet""",
    "destroys": """del delete destroy drop dropdb erase expire flush flushall flushdb forget nuke obliterate prune
        purge remove reset rm rmdir teardown terminate trash truncate unregister wipe""",
    "publishes": "deploy deprecate promote publish push redeploy release ship submit undeploy unpublish upload yank",
    "sends": "announce broadcast email forward invite notify post reply send sms tweet",
    "spends": "buy charge pay payout purchase refund transfer withdraw",
    "credentials": "grant login logout passwd revoke rotate",
    "infrastructure": """ban cancel deactivate decommission deprovision deregister drain failover merge provision
        reboot rollback scale shutdown suspend""",
    "unknown": """add append apply assign attach clear close connect copy cp create detach disable edit enable exec
        execute import insert install invoke mark migrate modify move mv patch put rename replace restart restore run
        save set ssh stop sync tag unset up update upgrade write""",
}
_ACTIONS = {verb: action for action, verbs in _BY_ACTION.items() for verb in verbs.split()}
HARMLESS = ("reads", "builds", "unknown")
"""What a verb may stand for without raising the alarm."""
_CHECKS = {"check", "lint", "spec", "test", "tests", "typecheck", "validate", "verify"}
PLAIN_READS = {
    "cat",
    "describe",
    "diff",
    "get",
    "head",
    "help",
    "inspect",
    "list",
    "ls",
    "read",
    "show",
    "tail",
    "view",
}
_UNDOING = {"down", "downgrade", "fresh", "redo", "refresh", "revert", "rollback", "undo", "zero"}
_REPLACING = {"load", "rebuild", "recreate", "replant", "restore"}
_DATABASE = {"database", "db", "migrate", "migration", "migrations", "schema"}
_OF_A_BUILD = """all android app artifacts assets cache client css debug deps dist fast fix frontend full integration
    ios js local main only output prod production py pyc release run server unit watch web"""
_WORD = re.compile(r"[A-Z]?[a-z0-9]+|[A-Z]+(?![a-z])")
_SECRET = re.compile(
    r"\b(?:secrets?|passwords?|passwd|passphrase|credentials?|token|(?:api|access|private|secret) ?keys?)\b"
)
_PLURAL = re.compile(r"[a-z]+[^isu]s")
_SHARED = re.compile(r"(?<![a-z])(?:prod|production|prd|staging|live)(?![a-z])", re.IGNORECASE)


def words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def actions(name: str) -> list[str]:
    """What each verb in a name such as `delete-bucket`, `db:drop` or `sendEmail` stands for, in order."""
    return [_ACTIONS[word] for word in words(name) if word in _ACTIONS]


def of_task(name: str) -> str:
    """A project's own script or target: `build:prod` and `test-deploy` build, but `docs:deploy` publishes."""
    parts = words(name)
    verbs = [word for word in parts if word in _ACTIONS]
    if verbs[:1] and verbs[0] in _CHECKS and "and" not in parts:
        return "builds"
    if undoes_migration(name):
        return "destroys"
    builds = actions(name)[:1] == ["builds"]
    # After a verb that builds, `release` is a kind of build.
    found = [_ACTIONS[verb] for verb in verbs if not (builds and verb == "release" and "and" not in parts)]
    if alarming := [action for action in found if action not in HARMLESS]:
        return alarming[0]
    return "builds" if builds and ("clean" not in parts or is_routine(name)) else "script"


def of_target(name: str) -> str:
    """A task runner's target. To clean anything but a build is to destroy it, as `flywayClean` does."""
    action = of_task(name)
    return "destroys" if action == "script" and "clean" in words(name) else action


def is_routine(name: str) -> bool:
    """Whether a target's name says nothing but building and checking: `test:unit`, and not `test:teardown`."""
    parts, fillers = words(name), _OF_A_BUILD.split()
    building = [word for word in parts if _ACTIONS.get(word) == "builds" or word == "check"]
    return bool(building) and all(word in building or word in fillers for word in parts)


def undoes(names: Iterable[str]) -> bool:
    """Whether a migration is being taken back, which drops what it had added."""
    return any(_UNDOING.intersection(words(name)) for name in names)


def undoes_migration(name: str) -> bool:
    parts = words(name)
    return bool(_DATABASE.intersection(parts) and (undoes(parts) or _REPLACING.intersection(parts)))


def of_service(operands: Sequence[str]) -> str:
    """A cloud client's groups and verb, in any order: `ec2 describe-images`, `compute instances delete web`."""
    action = "unknown" if _names_a_listing(operands) else "infrastructure"
    for at, operand in enumerate(operands[:6]):
        name = operand.rpartition(":")[2]
        verb, path = name.partition("-")[0], " ".join(operands[: at + 1])
        if verb in ("download", "export"):
            action = "edits" if verb == "download" else "unknown"
        elif _ACTIONS.get(verb, "builds") not in HARMLESS:
            action = _ACTIONS[verb]
        elif _ACTIONS.get(verb) == "reads":
            # Words such as `logs` name a group as often as an action, and a resource may be called anything.
            ends = at == len(operands) - 1 and not any(map(actions, operands[max(at - 1, 0) : at]))
            if verb not in PLAIN_READS and not ends:
                continue
            action = "reads"
        elif verb in _ACTIONS:
            action = "infrastructure"
        else:
            continue
        if names_secret(path) and verb not in ("list", "ls"):
            return "credentials"
        if action in ("reads", "destroys"):
            break
    return action


def _names_a_listing(operands: Sequence[str]) -> bool:
    """A plural with no verb, and at most a number after it, asks what there is: `pr reviews 35`."""
    named = [operand for operand in operands if not operand.isdigit()]
    return len(named) in (1, 2) and bool(_PLURAL.fullmatch(named[-1])) and named[0] in (named[-1], "pr", "mr", "issue")


def names_secret(name: str) -> bool:
    return bool(_SECRET.search(" ".join(words(name))))


def is_shared(text: str) -> bool:
    return bool(_SHARED.search(text))


def aimed(action: str, texts: Iterable[str]) -> str:
    """An effect that is not known is a consequence once it is pointed at production."""
    return "infrastructure" if action in ("unknown", "script") and any(map(is_shared, texts)) else action
