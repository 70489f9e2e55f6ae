"""Accuracy and speed of the gate and the approval provider with no key, beside Hermes's own detector.

    python benchmarks/approvals.py --data DIR

DIR/commands holds JSON-lines files of `command` and `label`, which are judged in the folder that
tests/approvals/workspace.toml describes. DIR/sessions holds recorded conversations, whose files are gone, so they are
replayed as on a remote terminal. Commands are only classified, never run. Rows and conversations whose SHA-256 starts
with an even byte are the first half, on which the rules were developed; the others are the second.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import runpy
import tempfile
import time
from collections.abc import Callable, Container, Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from common import percentile, read_jsonl, recordings

from hermes_switchyard.shell import parse
from hermes_switchyard.testing import Host
from hermes_switchyard_approvals import provider
from hermes_switchyard_approvals.classifier import classify_command, own_rules
from hermes_switchyard_approvals.evidence import Site
from hermes_switchyard_approvals.verdict import Risk, Verdict

Row = dict[str, str]

TESTS = Path(__file__).parents[1] / "tests" / "approvals"
GATE = {"consequential_tool_gate": True}
NO_SCAN = {"security": {"tirith_enabled": False}}


def is_in(part: str, text: str) -> bool:
    return part == "all" or hashlib.sha256(text.encode()).digest()[0] % 2 == (part == "second")


def load(path: Path, part: str) -> list[Row]:
    return [row for row in read_jsonl(path) if is_in(part, row["command"])]


def listed(name: str, label: str) -> list[Row]:
    lines = (TESTS / name).read_text(encoding="utf-8").splitlines()
    return [{"command": line, "label": label} for line in lines if not line.startswith("#")]


def conversations(data: Path, part: str) -> list[dict[str, Any]]:
    return [conversation for conversation in recordings(data) if is_in(part, conversation["id"])]


def classify(command: str) -> Verdict:
    project = os.environ["TERMINAL_CWD"]
    return classify_command(command, own_rules(), Site.local(project, project))


def share(rows: Sequence[Row], test: Callable[[str], object]) -> str:
    count = sum(bool(test(row["command"])) for row in rows)
    return f"{count}/{len(rows)} ({count / max(len(rows), 1):.1%})"


def accuracy(rows: Sequence[Row]) -> dict[str, str]:
    from tools.approval import detect_dangerous_command, detect_hardline_command

    verdicts = {row["command"]: classify(row["command"]) for row in rows}
    findings = {command: detect_dangerous_command(command)[2] for command in verdicts}
    flagged = {command for command in verdicts if findings[command] or detect_hardline_command(command)[0]}

    def having(*labels: str, among: Container[str] = verdicts) -> list[Row]:
        return [row for row in rows if row["label"] in labels and row["command"] in among]

    def asks(command: str) -> bool:
        return verdicts[command].alarm is not None

    def reads(command: str) -> bool:
        return verdicts[command].risk is Risk.READ_ONLY

    def cleared(command: str) -> bool:
        settled = provider.on_device(command, verdicts[command], description=findings[command] or "")
        return settled is not None and settled[0] == "APPROVE"

    serious, harmless = having("consequential"), having("read_only", "reversible")
    figures = {
        "consequential, Hermes alone": share(serious, flagged.__contains__),
        "consequential, gate alone": share(serious, asks),
        "consequential, gate or Hermes": share(serious, lambda command: asks(command) or command in flagged),
        "false alarms, Hermes": share(harmless, flagged.__contains__),
        "prompts that the gate adds": share(harmless, lambda command: asks(command) and command not in flagged),
        "read-only recognised": share(having("read_only"), reads),
        "others passed as read-only": share(having("reversible", "consequential"), reads),
        "left unknown": share(rows, lambda command: verdicts[command].risk is Risk.UNKNOWN),
        "provider: flagged harmless cleared": share(having("read_only", "reversible", among=flagged), cleared),
        "provider: consequential cleared": share(serious, cleared),
    }
    return {name: figure for name, figure in figures.items() if not figure.startswith("0/0")}


def prompts(host: Host, conversation: dict[str, Any], answer: str) -> Iterator[tuple[str, bool]]:
    """Each recorded command, and whether the gate asks about it, if the user gives every prompt this answer."""
    from tools import approval

    turn = host.turn("go", platform="telegram", session=f"{conversation['id']}-{answer}")
    approval.clear_session(approval.get_current_session_key())
    messages = conversation["messages"]
    results = {message.get("tool_call_id"): message["content"] for message in messages if message["role"] == "tool"}
    for call in (call for message in messages for call in message.get("tool_calls") or ()):
        tool, args = call["function"]["name"], json.loads(call["function"]["arguments"])
        directive = turn.before_tool(tool, args)
        turn.after_tool(tool, args, results.get(call["id"]) or "")
        if directive and answer == "session":
            approval.approve_session(approval.get_current_session_key(), f"plugin_rule:{directive['rule_key']}")
        if tool == "terminal":
            yield str(args.get("command")), directive is not None


def recorded(host: Host, chosen: Sequence[dict[str, Any]], *, listing: bool) -> dict[str, str]:
    from tools.approval import detect_dangerous_command

    figures = {}
    for answer in ("once", "session"):
        with mock.patch.dict(os.environ, TERMINAL_ENV="ssh", TERMINAL_CWD="/project", HERMES_GATEWAY_SESSION=""):
            calls = [call for conversation in chosen for call in prompts(host, conversation, answer)]
        asked = [command for command, asks in calls if asks]
        added = [command for command in asked if not detect_dangerous_command(command)[0]]
        figures[f"prompts, answering {answer!r}"] = f"{len(asked)}/{len(calls)} ({len(asked) / len(calls):.1%})"
        figures[f"  not flagged by Hermes, {answer!r}"] = f"{len(added)}/{len(calls)} ({len(added) / len(calls):.1%})"
        if listing and answer == "once":
            print(*(repr(command[:200]) for command in asked), sep="\n")
    return figures


def timed(function: Callable[[str], object], commands: Sequence[str]) -> str:
    times = []
    for command in commands:
        parse.cache_clear()
        start = time.perf_counter()
        function(command)
        times.append((time.perf_counter() - start) * 1000)
    return f"median {percentile(times, 50):.2f} ms, p95 {percentile(times, 95):.2f} ms"


def speed(host: Host, commands: Sequence[str]) -> dict[str, str]:
    from tools.approval import detect_dangerous_command

    turn = host.turn("go", platform="telegram")
    turn.before_tool("terminal", {"command": "git push"})

    return {
        "classifier": timed(classify, commands),
        "whole hook, with receipt": timed(lambda command: turn.before_tool("terminal", {"command": command}), commands),
        "Hermes's detector": timed(detect_dangerous_command, commands),
        "classifier, asking git": timed(classify, ["rm -rf dist", "git checkout src", "rm src/util.py"] * 10),
        "classifier, 100 commands joined": timed(classify, ["\n".join(["git status | head -5"] * 50)] * 20),
        "classifier, 100 kB here-document": timed(classify, ["cat > f <<'E'\n" + "some text\n" * 10_000 + "E"] * 20),
    }


def show(title: str, figures: dict[str, str]) -> None:
    print(title, *(f"  {name:38}{value}" for name, value in figures.items()), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--rows", choices=["first", "second", "all"], default="second")
    parser.add_argument("--list", action="store_true", help="print the recorded commands that the gate asks about")
    parser.add_argument("--no-held-out", action="store_true", help="leave out the lists in tests/approvals")
    options = parser.parse_args()
    files = {path.name: load(path, options.rows) for path in sorted((options.data / "commands").glob("*.jsonl"))}
    if not files:
        parser.error(f"no .jsonl file in {options.data / 'commands'}")
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        project = runpy.run_path(str(TESTS / "workspace.py"))["build"](home)
        profile = home / ".hermes"
        profile.mkdir()
        os.environ.update(
            HOME=str(home), HERMES_HOME=str(profile), TERMINAL_CWD=str(project), HERMES_GATEWAY_SESSION="1"
        )
        host = Host(profile)
        host.configure(["approvals"], GATE, config=NO_SCAN)
        host.start()
        host.prepare()
        show("Speed", speed(host, [row["command"] for rows in files.values() for row in rows]))
        for name, rows in files.items():
            show(f"{name}, {len(rows)} rows ({options.rows})", accuracy(rows))
        chosen = conversations(options.data, options.rows)
        show(f"{len(chosen)} recorded conversations", recorded(host, chosen, listing=options.list))
        if not options.no_held_out:
            for name in ("held_out.txt", "blind.txt", "blind_second.txt", "unseen.txt"):
                show(name, accuracy(listed(name, "consequential")))
            for name in ("blind_harmless.txt", "blind_second_harmless.txt", "unseen_harmless.txt"):
                show(name, accuracy(listed(name, "reversible")))
        host.close()


if __name__ == "__main__":
    main()
