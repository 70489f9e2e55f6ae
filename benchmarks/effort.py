"""How long effort holds a turn, through the kernel's hooks, and how often it would ask Jev."""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path

from common import percentile, read_jsonl

from hermes_switchyard.testing import FakeJev, Host

REQUEST_FILES = ("routing/hermes/dev.jsonl", "routing/hermes/dev_typesafe.jsonl", "effort/dev.jsonl")
BODY = {"messages": [{"role": "system", "content": "word" * 14_000}], "reasoning_effort": "high"}
LONG_HISTORY = [{"role": role, "content": "word " * 200} for role in ("user", "assistant")] * 1_000


def start(folder, features, jev=None):
    host = Host(Path(tempfile.mkdtemp(dir=folder)))
    host.configure(features, jev=jev)
    host.start()
    host.prepare()
    return closing(host)


def milliseconds(host, session, text, history):
    host.histories[session] = list(history)
    started = time.perf_counter()
    host.turn(text, session=session).request(BODY)
    return (time.perf_counter() - started) * 1000


def over(host, rows):
    histories = ([{"role": "user", "content": row["previous"]}] if row.get("previous") else [] for row in rows)
    return [milliseconds(host, str(number), rows[number]["text"], history) for number, history in enumerate(histories)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    rows = [row for name in REQUEST_FILES for row in read_jsonl(data / name)]
    print(f"{len(rows)} requests. Milliseconds from the message to its first request.")
    print(f"{'':10}{'median':>8}{'p95':>8}{'5 MB message':>14}{'2,000 messages':>16}{'Jev requests a turn':>21}")
    with tempfile.TemporaryDirectory() as folder:
        for name, features in (("kernel", []), ("lexical", ["effort"]), ("semantic", ["effort", "embeddings"])):
            with start(folder, features) as host:
                times = over(host, rows)
                large = min(milliseconds(host, f"large {run}", "word " * 2**20, []) for run in range(3))
                long = min(milliseconds(host, f"long {run}", "yes, do it", LONG_HISTORY) for run in range(3))
            with FakeJev() as jev, start(folder, features, jev) as host:
                over(host, rows)
            timings = f"{percentile(times, 50):8.2f}{percentile(times, 95):8.2f}{large:14.1f}{long:16.1f}"
            print(f"{name:10}{timings}{len(jev.requests) / len(rows):21.2f}")


if __name__ == "__main__":
    main()
