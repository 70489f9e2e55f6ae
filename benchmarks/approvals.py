"""Accuracy and speed of the gate and the approval provider with no key, beside Hermes's own detector.

    python benchmarks/approvals.py --data DIR

DIR/commands holds JSON-lines files of `command` and `label`. Commands are only classified, never run. Rows whose
SHA-256 starts with an even byte are the first half, on which the rules were tuned; the others are the second.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import tempfile
import time
from collections.abc import Callable, Container, Sequence
from pathlib import Path

from common import percentile, read_jsonl

from hermes_switchyard.testing import Host
from hermes_switchyard_approvals import provider
from hermes_switchyard_approvals.classifier import classify_command, own_rules
from hermes_switchyard_approvals.verdict import Risk

Row = dict[str, str]


def load(path: Path, part: str) -> list[Row]:
    parities = {"first": {0}, "second": {1}, "all": {0, 1}}[part]
    return [row for row in read_jsonl(path) if hashlib.sha256(row["command"].encode()).digest()[0] % 2 in parities]


def share(rows: Sequence[Row], test: Callable[[str], object]) -> str:
    count = sum(bool(test(row["command"])) for row in rows)
    return f"{count}/{len(rows)} ({count / max(len(rows), 1):.1%})"


def accuracy(rows: Sequence[Row]) -> dict[str, str]:
    from tools.approval import detect_dangerous_command, detect_hardline_command

    verdicts = {row["command"]: classify_command(row["command"], own_rules()) for row in rows}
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
    return {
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


def timed(function: Callable[[str], object], commands: Sequence[str]) -> str:
    times = []
    for command in commands:
        start = time.perf_counter()
        function(command)
        times.append((time.perf_counter() - start) * 1000)
    return f"median {percentile(times, 50):.2f} ms, p95 {percentile(times, 95):.2f} ms"


def speed(commands: Sequence[str], home: Path) -> dict[str, str]:
    from tools.approval import detect_dangerous_command

    host = Host(home)
    host.configure(["approvals"], {"consequential_tool_gate": True}, config={"security": {"tirith_enabled": False}})
    host.start()
    host.prepare()
    turn = host.turn("go", platform="telegram")
    turn.before_tool("terminal", {"command": "git push"})

    def classify(command: str) -> object:
        return classify_command(command, own_rules())

    figures = {
        "classifier": timed(classify, commands),
        "whole hook, with receipt": timed(lambda command: turn.before_tool("terminal", {"command": command}), commands),
        "Hermes's detector": timed(detect_dangerous_command, commands),
        "classifier, 100 commands joined": timed(classify, ["\n".join(["git status | head -5"] * 50)] * 20),
        "classifier, 100 kB here-document": timed(classify, ["cat > f <<'E'\n" + "some text\n" * 10_000 + "E"] * 20),
    }
    host.close()
    return figures


def show(title: str, figures: dict[str, str]) -> None:
    print(title, *(f"  {name:38}{value}" for name, value in figures.items()), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--rows", choices=["first", "second", "all"], default="second")
    options = parser.parse_args()
    files = {path.name: load(path, options.rows) for path in sorted((options.data / "commands").glob("*.jsonl"))}
    if not files:
        parser.error(f"no .jsonl file in {options.data / 'commands'}")
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"HERMES_HOME": home, "HERMES_GATEWAY_SESSION": "1"}
        show("Speed", speed([row["command"] for rows in files.values() for row in rows], Path(home)))
        for name, rows in files.items():
            show(f"{name}, {len(rows)} rows ({options.rows})", accuracy(rows))


if __name__ == "__main__":
    main()
