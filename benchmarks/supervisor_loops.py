"""The loop breaker and stuck advice on recorded conversations, with no Jev and none of Hermes's own warnings.

    uv run python benchmarks/supervisor_loops.py --data DATA [--split held-out]

The conversations at even positions of each file are for development, and those at odd positions are held out.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from common import recordings

from hermes_switchyard.testing import Host

LABELS = json.loads((Path(__file__).parents[1] / "tests/supervisor/recorded_loops.json").read_text())
SETTINGS = {"loop_breaker": True, "cross_tool_stuck_detection": True}
SPLITS = {"development": slice(0, None, 2), "held-out": slice(1, None, 2), "all": slice(None)}


def replay(host, recording):
    """The numbers of the calls that got advice, and of those that would have been blocked."""
    advised, blocked, calls, number = [], [], {}, 0
    for message in recording["messages"]:
        if message["role"] == "user":
            turn = host.turn("go on", session=recording["id"])
        calls |= {call["id"]: call["function"] for call in message.get("tool_calls") or ()}
        if message["role"] == "tool":
            number += 1
            call = calls[message["tool_call_id"]]
            name, args = call["name"], json.loads(call["arguments"])
            if turn.before_tool(name, args):
                blocked.append(number)
            if turn.after_tool(name, args, message["content"]) != message["content"]:
                advised.append(number)
    return advised, blocked


def report(results):
    for name, (advised, blocked) in results.items():
        if advised or blocked or name in LABELS["loops"]:
            print(f"{name}: advised at {advised}, blocked at {blocked}")
    loops = {name: label for name, label in LABELS["loops"].items() if name in results}
    told = in_time = 0
    for name, label in loops.items():
        notes = [number for number in results[name][0] if number >= label["first_call"]]
        told += bool(notes)
        in_time += bool(notes) and notes[0] <= label["fifth_round"]
    healthy = [result for name, result in results.items() if name not in loops and name not in LABELS["unclear"]]
    print(f"\nLoops: {len(loops)}; told: {told}; by the fifth round: {in_time}")
    advised = sum(bool(notes) for notes, _ in healthy)
    blocked = sum(bool(blocks) for _, blocks in healthy)
    print(f"Healthy: {len(healthy)}; advised: {advised}; blocked: {blocked}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=SPLITS, default="development")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HERMES_HOME"] = folder
        host = Host(Path(folder))
        host.configure(["supervisor"], SETTINGS)
        host.start()
        host.prepare()
        report(
            {
                recording["id"]: replay(host, recording)
                for recording in recordings(options.data, part=SPLITS[options.split])
            }
        )
        host.close()


if __name__ == "__main__":
    main()
