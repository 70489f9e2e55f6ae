"""10,000 turns over 16 threads and 2 profiles, while Jev fails in every way."""

import gc
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hermes_switchyard import Conversation, Turn
from hermes_switchyard.egress.jev import breaker
from hermes_switchyard.receipts.queries import latest, summarize
from hermes_switchyard.runtime.conversations import MAX_CONVERSATIONS, MAX_OPEN_TURNS
from hermes_switchyard.testing import FakeJev

TURNS, THREADS = 10_000, 16
MESSAGES = [
    "thanks",
    "merge these two PDF files with qpdf",
    "something about a pdf, maybe the scans",
    "In notes.md, find the retry limit",
    "tidy up the wording a bit",
]
FAULTS = ["hang", None, "drip", None, *["reset"] * 4, None, 429, None, "nonsense", None]  # one reset is retried


class UnreliableJev(FakeJev):
    def __init__(self):
        super().__init__()
        self._faults = itertools.cycle(FAULTS)

    def serve(self, exchange):
        self.fault = next(self._faults)
        super().serve(exchange)


@pytest.mark.timeout(600)
def test_nothing_breaks_leaks_or_grows(switchyard, furnish, faults, tmp_path, monkeypatch):
    monkeypatch.setattr(breaker, "_PAUSE_SECONDS", 0.05)  # or it would spare us nearly every fault
    with UnreliableJev() as jev, UnreliableJev() as other_jev:
        first = switchyard(None)
        hosts = [furnish(first, jev), furnish(first.other_profile(tmp_path), other_jev)]
        for side, host in enumerate(hosts):
            (host.files / "notes.md").write_text(f"## Retries\n\nThe retry limit is 7 for side-{side}.\n")
            host.prepare()
        attached = set()

        def run(number):
            side, message = number % 2, MESSAGES[number // 2 % len(MESSAGES)]
            session = f"side-{side}-{number}"
            turn = hosts[side].turn(f"{message} (side-{side})", session=session)
            turn.request()
            turn.respond(input_tokens=900, output_tokens=20)
            turn.before_tool("terminal", {"command": "ls"})
            turn.after_tool("terminal", {"command": "ls"}, {"output": "a", "exit_code": 0})
            assert number % 7 == 0 or turn.finish(session) == session  # some turns die and are never ended
            assert f"side-{1 - side}" not in turn.context
            assert ("retry limit is 7" in turn.context) <= ("notes.md" in message)
            attached.add("retry limit is 7" in turn.context)
            del hosts[side].histories[session]

        sizes = []
        with ThreadPoolExecutor(THREADS) as pool:
            for half in (range(TURNS // 2), range(TURNS // 2, TURNS)):
                list(pool.map(run, half))
                for host, server in zip(hosts, (jev, other_jev), strict=True):
                    host.profile.writer.flush(60)
                    server.requests.clear()  # the stand-in's own memory is not ours
                gc.collect()
                sizes.append(len(gc.get_objects()))
            workers = sum(thread.name == "switchyard-worker" for thread in threading.enumerate())

    assert attached == {True, False}
    assert sizes[1] < sizes[0] * 1.1
    assert workers < 16 * THREADS  # 32 requests in flight for each profile, their callers, and the hooks' threads
    kept = [each for each in gc.get_objects() if type(each) in (Turn, Conversation)]
    assert len(kept) <= 2 * 2 * (MAX_CONVERSATIONS + MAX_OPEN_TURNS)
    for side, (host, server) in enumerate(zip(hosts, (jev, other_jev), strict=True)):
        folder = host.profile.folder
        assert summarize(folder).turns.count == TURNS // 2
        assert faults(host) == []
        assert not any(f"side-{1 - side}".encode() in request for request in server.raw_requests)
        requests = latest(folder, last=TURNS, feature="kernel", event="request")
        assert {receipt.session_id[:6] for receipt in requests} == {f"side-{side}"}
        assert {"ok", "deadline_exceeded", "transport_failed", "rate_limited", "invalid_response"} <= {
            receipt.reason for receipt in requests
        }
        assert max(receipt.latency_ms for receipt in requests) < 15_000  # the stand-in hangs for 30 s
