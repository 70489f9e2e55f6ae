"""The replay and the ledger, against real Hermes and a provider that keeps its own cache."""

import importlib
import json
from pathlib import Path

import pytest

from hermes_switchyard.testing import Use
from hermes_switchyard_bill.replay.recordings import recording


def contents(home):
    """Any reader of a database leaves a mark in its shared memory."""
    files = (path for path in home.rglob("*") if path.is_file() and "logs" not in path.parts)
    return {path: path.read_bytes() for path in files if not path.name.endswith("-shm")}


def test_own_history_is_replayed_without_running_sending_or_changing_anything(hermes, model, jev):
    hermes.add_skill("kiln-firing", "Plan a kiln firing schedule for stoneware.", "Fire slowly. " * 200)
    hermes.configure(["bill"], jev=jev)
    model.script = [Use("terminal", {"command": "touch made"}), "Planned."]
    hermes.chat("use the kiln-firing skill to plan a firing")
    (hermes.cwd / "made").unlink()
    before, requests = contents(hermes.path), len(model.requests)

    options = ["--json", "--rules", "none", "--features", "routing,effort", "--jobs", "1"]
    report = json.loads(hermes.run("switchyard", "bill", "--replay", *options).stdout)

    found = report["rules"]["none"]
    assert (report["conversations"], report["calls"], set(found["alone"])) == (1, 2, {"routing", "effort"})
    assert found["alone"]["routing"]["cost"] > found["plain"]["cost"] + 2 * 600  # the skill, on both calls
    assert found["together"]["saved_share"] < 0
    assert contents(hermes.path) == before
    assert (len(model.requests), jev.requests, list(hermes.cwd.iterdir())) == (requests, [], [])


def conversation():
    log = "".join(f"INFO request {number} took 3 ms\n" for number in range(900))
    uses = [
        ("read_file", {"path": "fares.py"}, {"content": "".join(f"{n}|FARE_{n} = {n}\n" for n in range(1, 600))}),
        ("terminal", {"command": "make test"}, {"output": log, "exit_code": 0}),
        *(("terminal", {"command": f"echo {number}"}, {"output": str(number), "exit_code": 0}) for number in range(12)),
    ]
    messages = []
    for start, said, own in [(0, "Why is the fare wrong in zone 2?", uses), (60, "thanks", []), (900, "And 3?", [])]:
        messages.append({"role": "user", "content": said, "ts": start})
        for tool, arguments, result in own:
            call = {"id": "a", "function": {"name": tool, "arguments": arguments}}
            messages.append({"role": "assistant", "tool_calls": [call], "reasoning_chars": 200, "ts": start})
            messages.append({"role": "tool", "tool_call_id": "a", "content": json.dumps(result), "ts": start})
        messages.append({"role": "assistant", "content": "The table is off by one.", "ts": start})
    return recording("fares", "test", "cli", messages)


@pytest.mark.parametrize("wire", ["anthropic", "chat", "responses"])
def test_the_replay_and_the_ledger_agree_with_the_provider(hermes, provider, monkeypatch, wire):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    check, server = importlib.import_module("bill_check"), provider(wire)
    hermes.add_skill("kiln-firing", "Plan a kiln firing schedule for stoneware.")
    hermes.configure(config=check.QUIET)
    for name in ("HF_HOME", "HOME", "PATH"):  # they decide which model and tools are found
        monkeypatch.setenv(name, hermes.env[name])

    plain, replayed = check.in_replay(hermes, conversation(), [(wire, False), (wire, True)])
    billed = check.in_real_hermes(hermes, server, conversation())

    assert replayed == pytest.approx(billed, rel=0.02)
    assert check.saved_by_ledger(hermes) == pytest.approx(1 - billed / plain, abs=0.02)
