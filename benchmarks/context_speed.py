"""The working set's own time for a request, as a conversation grows.

    python benchmarks/context_speed.py --data DATA

The messages are the tool calls and results of DATA/sessions, one after another. Times are CPU time.
"""

import argparse
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from common import recordings

from hermes_switchyard.testing import Host
from hermes_switchyard_context.working_set import requests

SIZES = (30, 100, 300, 1_000)
AROUND = 15


def messages(data):
    return [message for each in recordings(data, "claude-code-entire") for message in each["messages"]]


def timed(function, times):
    def call(*arguments):
        started = time.thread_time()
        try:
            return function(*arguments)
        finally:
            times.append((time.thread_time() - started) * 1000)

    return call


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    history = messages(parser.parse_args().data)[: max(SIZES) + AROUND]
    ends = [at for at, message in enumerate(history) if message["role"] == "assistant" and at]
    own = []
    requests.decide = timed(requests.decide, own)
    with tempfile.TemporaryDirectory() as folder, closing(Host(Path(folder))) as host:
        host.configure(["context"])
        host.start()
        host.warm_up()
        turn = host.turn("Carry on.")
        for end in ends:
            turn.request({"messages": history[:end]})
            turn.respond()
    print(f"{'messages':>8}{'median ms':>11}{'worst ms':>10}")
    for size in SIZES:
        near = [taken for end, taken in zip(ends, own, strict=True) if abs(end - size) <= AROUND]
        print(f"{size:8}{statistics.median(near):11.2f}{max(near):10.2f}")


if __name__ == "__main__":
    main()
