"""Writing receipts, and the commands that read a million of them.

python benchmarks/receipts.py [--receipts 1000000] [--days 80] [--home DIR]

The receipts are synthetic and go through the real store. With --home they are kept, and reused next time.
"""

import argparse
import contextlib
import io
import os
import random
import statistics
import tempfile
import time
from itertools import islice
from pathlib import Path

from hermes_switchyard import cli
from hermes_switchyard.contract.receipt import KERNEL, Receipt
from hermes_switchyard.receipts import database, rows, store
from hermes_switchyard.receipts.writer import Writer

COMMANDS = (
    "receipt",
    "receipt --last 100",
    "receipt --human --session session-7 --last 20",
    "stats --json",
    "stats --since 30m",
    "stats --since 7d",
    "wow",
    "wow --days 90 --json",
)
OUTCOMES = {
    "effort": ("lowered", "kept"),
    "routing": ("loaded", "nothing", "pointers"),
    "approvals": ("passed", "asked"),
    "context": ("trimmed", "kept"),
}


def turns(count, days):
    """Eight or nine receipts a turn, of about seventy kinds, with widely spread times."""
    chance, start = random.Random(0), time.time() - days * database.DAY
    for turn in range(count):
        session = f"session-{turn // 20}"
        at = start + turn / count * days * database.DAY
        ids = {"at": at, "session_id": session, "turn_id": f"{session}:{turn:032x}", "platform": "cli"}
        hosted = chance.random() < 0.2
        for feature, outcomes in OUTCOMES.items():
            asked = hosted and feature in ("effort", "routing")
            yield Receipt(
                **ids,
                feature=feature,
                event="decide_turn",
                outcome=chance.choice(outcomes),
                reason=f"reason_{chance.randrange(5)}",
                tier="jev" if asked else "device",
                shadow=feature == "approvals",
                latency_ms=chance.lognormvariate(5.3 if asked else 0.5, 0.8),
                detail={"from": "high", "to": "low"},
                amounts={"trimmed_chars": chance.randrange(400)} if feature == "context" else {},
            )
        own = {**ids, "feature": KERNEL, "outcome": "observed", "reason": "ok"}
        if hosted:
            yield Receipt(**own, event="request", latency_ms=chance.lognormvariate(5.3, 0.3), cost=2e-5)
        yield Receipt(**own, event="turn", latency_ms=chance.lognormvariate(1.5, 1))
        for _ in range(2):
            usage = {"input_tokens": 900, "cache_read_tokens": 12_000, "output_tokens": 300}
            yield Receipt(**own, event="usage", detail={"model": "gpt-4o"}, amounts=usage)
        yield Receipt(**own, event="labels", amounts={"turn_completed": 1, "tool_error_in_turn": 0})


def median_ms(command):
    times = []
    for _ in range(6):
        started = time.perf_counter()
        with contextlib.redirect_stdout(io.StringIO()):
            cli.main(command.split())
        times.append((time.perf_counter() - started) * 1000)
    return statistics.median(times[1:])  # the first run imports


def time_writes(folder):
    writer, receipts = Writer(folder), list(turns(2_000, 1))
    started = time.perf_counter()
    for receipt in receipts:
        writer.write(receipt)
    queued = time.perf_counter()
    writer.flush(timeout=60)
    rate = len(receipts) / (time.perf_counter() - started)
    print(f"write(): {(queued - started) / len(receipts) * 1e6:.1f} µs each; {rate:,.0f} a second reach the disk")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--receipts", type=int, default=1_000_000)
    parser.add_argument("--days", type=float, default=80)
    parser.add_argument("--home", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = args.home or Path(scratch)
        os.environ["HERMES_HOME"] = str(home)
        folder = home / "plugin-data" / "hermes-switchyard"
        time_writes(Path(scratch, "writes"))
        if not (folder / database.FILENAME).exists():
            receipts = map(rows.to_row, turns(int(args.receipts / 8.19) + 1, args.days))
            while batch := list(islice(receipts, 20_000)):
                store.append(folder, batch)
        with database.reading(folder) as db:
            (stored,) = db.execute("SELECT count(*) FROM receipts").fetchone()
        print(f"{stored:,} receipts in {(folder / database.FILENAME).stat().st_size / 2**20:.0f} MiB")
        for command in COMMANDS:
            print(f"{median_ms(command):7.1f} ms  switchyard {command}")


if __name__ == "__main__":
    main()
