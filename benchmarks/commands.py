"""Every command as a user runs it, in a small profile and a large one, beside a command of Hermes's own.

    python benchmarks/commands.py --data DATA --homes FOLDER [--only PATTERN]

The profiles' histories and receipts are simulated, and are kept in FOLDER for the next run. The model and Jev are
loopback stand-ins that answer at once. Each time is the least of three runs of the whole process.
"""

import argparse
import re
import shlex
import time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from bill_report import simulate
from common import add_catalog
from receipts import turns

from hermes_switchyard.receipts import rows, store
from hermes_switchyard.testing import FakeJev, FakeModel, Hermes

ROUNDS = 3
YARDSTICK = "tools list"
SETTINGS = {"languages": "en"}  # the simulated messages are filler, which `auto` takes for another language
COMMANDS = (
    "--help",
    "guide",
    "features",
    "status",
    "try 'turn this scanned PDF into text'",
    "receipt",
    "stats",
    "wow",
    "bill",
    "bill --html bill.html",
    "lint-skills",
    "scan-catalog {skills}",
    "eval effort {data}/effort/dev.jsonl",
    "eval routing {data}/routing/hermes/dev.jsonl",
    "validate flow.yaml",
    "run flow.yaml",
    "ensure-toolsets",
    "setup --yes",
    "test --live --public-or-sanitized-data-ack",
)


class Size(NamedTuple):
    skills: int
    conversations: int
    turns: int
    steps: int


SIZES = {"small": Size(174, 30, 300, 1), "large": Size(1_000, 2_000, 30_000, 20)}


def furnish(hermes, data, size):
    add_catalog(hermes, data, size.skills)
    simulate(hermes.path, size.conversations, 60)
    receipts = map(rows.to_row, turns(size.turns, 60))
    while batch := list(islice(receipts, 20_000)):
        store.append(hermes.path / "plugin-data" / "hermes-switchyard", batch)
    targets = [*(f"s{number}" for number in range(1, size.steps)), "$end"]
    steps = [f"  - {{name: s{n}, tools: [], prompt: Go on., routes: [{{to: {to}}}]}}\n" for n, to in enumerate(targets)]
    head = "workflow: {name: flow, limits: {max_iterations: 100}, runtime: {provider: hermes}}\nagents:\n"
    (hermes.cwd / "flow.yaml").write_text(head + "".join(steps))
    hermes.configure(settings=SETTINGS)
    hermes.run("switchyard", "setup", "--yes")


def seconds(hermes, command):
    taken = []
    for _ in range(ROUNDS):
        started = time.perf_counter()
        done = hermes.run(*shlex.split(command), check=False)
        taken.append(time.perf_counter() - started)
        assert done.returncode in (0, 1), done.stderr  # 1 reports findings
        assert "Traceback" not in done.stderr, done.stderr
    return min(taken)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--homes", type=Path, required=True)
    parser.add_argument("--only", default="", help="a pattern for the commands to run")
    options = parser.parse_args()
    with FakeModel() as model, FakeJev() as jev:
        for name, size in SIZES.items():
            hermes = Hermes(options.homes.resolve() / name, model)
            if not (hermes.cwd / "flow.yaml").exists():
                furnish(hermes, options.data, size)
            hermes.configure(config={"plugins": {"enabled": []}})
            plain = seconds(hermes, YARDSTICK)
            print(f"{name}: {size}\n  {f'hermes {YARDSTICK}, without Switchyard':48}{plain:6.2f} s")
            for command in filter(re.compile(options.only).search, COMMANDS):
                hermes.configure(settings=SETTINGS, jev=jev if command.startswith("test") else None)
                places = {"skills": hermes.path / "skills", "data": options.data.resolve()}
                quoted = {key: shlex.quote(str(path)) for key, path in places.items()}
                taken = seconds(hermes, f"switchyard {command.format(**quoted)}")
                print(f"  {command:48}{taken:6.2f} s {taken / plain:5.1f} times", flush=True)


if __name__ == "__main__":
    main()
