"""The time that each decision tool adds to its request, and how a large batch scales.

Jev is a loopback stand-in, so this measures Switchyard's work and nothing about Jev.

    python benchmarks/decisions.py
"""

import tempfile
import time
from contextlib import closing
from pathlib import Path

from common import percentile
from hermes_state import SessionDB
from tools.session_search_tool import session_search

from hermes_switchyard.testing import FakeJev, Host

ROUNDS = 100
TEXT = "The export job failed twice after the Postgres upgrade, so we rolled back and reran the tests. "
ASKED = {"state": {"evidence": TEXT * 5}, "instructions": "Does `evidence` show that the export works?"}
MODELS = [{"id": f"m{n}", "description": f"General model, size {n}", "approved": True, "cost": n} for n in range(5)]
CARDS = [{"session_id": f"s{n}", "title": f"Export {n}", "snippet": f"Day {n}. {TEXT * 2}"} for n in range(10)]
SETTINGS = {
    "approved_model_registry": [{**model, "provider": "acme", "model": model["id"]} for model in MODELS],
    "approved_model_registry_version": "1",
    "approved_model_registry_valid_until": "2999-01-01T00:00:00Z",
}


def assessment(count):
    questions = {f"q{n}": {"type": "noul", "instructions": f"Is claim {n} in `evidence`?"} for n in range(count)}
    return {"state": ASKED["state"], "questions": questions}


RERANK = "jev_session_search_rerank"
CALLS = [
    ("8 questions", "jev_assess", assessment(8)),
    ("4 choices", "jev_decide", {**ASKED, "choices": ["ship", "wait", "revert", "ask"]}),
    ("10 items", "jev_rank", {**ASKED, "items": {f"item {n}": f"Fix number {n}" for n in range(10)}}),
    ("", "jev_verify", ASKED),
    ("5 models", "jev_model_route", {"task": TEXT, "candidates": MODELS}),
    ("5 models", "jev_model_route_approved", {"task": TEXT}),
    ("10 cards", RERANK, {"query": "postgres export", "candidates": CARDS}),
    ("10 cards, device", RERANK, {"query": "export", "candidates": CARDS, "public_or_sanitized_data_ack": False}),
    ("with Hermes's search", RERANK, {"query": "postgres export"}),
    ("", "jev_stats", {}),
]


def own_ms(host, tool, args):
    """The whole call, less the HTTP exchanges that its receipts record."""
    began = time.perf_counter()
    result = host.call_tool(tool, args)
    elapsed = (time.perf_counter() - began) * 1000
    assert result.get("status") != "error", result
    return elapsed - sum(exchanges(host, result))


def exchanges(host, result):
    return [r.latency_ms for r in host.kit("decisions").receipts(1 + result.get("request_count", 0))[:-1]]


def search_ms(host):
    began = time.perf_counter()
    with closing(SessionDB(host.path / "state.db")) as db:
        session_search("postgres export", limit=10, db=db)
    return (time.perf_counter() - began) * 1000


def show(label, times):
    print(f"{label:50}{percentile(times, 50):8.2f}{percentile(times, 95):8.2f}")


def main():
    with tempfile.TemporaryDirectory() as folder, FakeJev() as jev, closing(Host(Path(folder))) as host:
        host.configure(["decisions"], SETTINGS, jev=jev)
        host.start()
        host.prepare()
        with closing(SessionDB(host.path / "state.db")) as db:
            for card in CARDS:
                db.create_session(card["session_id"], "cli")
                db.append_message(card["session_id"], "user", card["snippet"])

        print(f"{'own time, ms':50}{'median':>8}{'p95':>8}")
        for note, tool, args in CALLS:
            show(f"{tool} {note}", [own_ms(host, tool, args) for _ in range(ROUNDS)])
        show("Hermes's search alone", [search_ms(host) for _ in range(ROUNDS)])

        jev.delay = 0.3
        print(f"\njev_assess, with {jev.delay * 1000:.0f} ms for each request")
        for count in (255, 2_040, 16_320):
            began = time.perf_counter()
            requests = host.call_tool("jev_assess", assessment(count))["request_count"]
            seconds = time.perf_counter() - began
            print(
                f"{count:6,} questions, {requests:2} requests: {seconds:.2f} s ({requests * jev.delay:.1f} s in turn)"
            )


if __name__ == "__main__":
    main()
