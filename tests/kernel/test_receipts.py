"""Receipts come back as written, and their sums are exact over any window."""

import sqlite3
import stat
import threading
import time
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard.contract.receipt import KERNEL, Receipt
from hermes_switchyard.contract.totals import Summary, tally_by_kind
from hermes_switchyard.receipts import database, queries, rows, store
from hermes_switchyard.receipts.writer import Writer

DAY = database.DAY


def receipt(**fields):
    return Receipt(**{"feature": "effort", "event": "e", "outcome": "lowered", "reason": "easy", **fields})


def write(folder, receipts):
    writer = Writer(folder)
    for each in receipts:
        writer.write(each)
    assert writer.flush(timeout=60)


def test_a_receipt_comes_back_as_written(tmp_path):
    written = receipt(
        session_id="s",
        tier="jev",
        shadow=True,
        cost=0.25,
        input_tokens=7,
        detail={"to": ["低"]},
        amounts={"n": -2},
    )
    write(tmp_path, [written])
    assert queries.latest(tmp_path, last=5) == [written]


def test_latest_gives_the_last_matches_oldest_first(tmp_path):
    write(tmp_path, [receipt(session_id="ab"[n % 2], reason=str(n)) for n in range(10)])
    assert [r.reason for r in queries.latest(tmp_path, last=2, session_id="a")] == ["6", "8"]


def test_nothing_is_created_until_the_first_write(tmp_path):
    folder = tmp_path / "data"
    Writer(folder).close()
    assert queries.latest(folder, last=1) == []
    assert queries.summarize(folder).count == 0
    assert not folder.exists()


def test_only_the_owner_can_read_receipts(tmp_path):
    folder = tmp_path / "odd ?#% name"
    write(folder, [receipt()])
    assert queries.summarize(folder).count == 1
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [folder, *folder.iterdir()]} == {0}


def test_receipts_reach_the_disk_unasked_and_the_thread_ends(tmp_path):
    before = set(threading.enumerate())
    Writer(tmp_path).write(receipt())
    (thread,) = set(threading.enumerate()) - before
    thread.join(30)
    assert not thread.is_alive()
    assert queries.summarize(tmp_path).count == 1


def test_odd_values_cost_no_receipt_and_leak_no_repr(tmp_path):
    cycle = {}
    cycle["self"] = cycle
    write(
        tmp_path,
        [
            receipt(session_id="\ud800\0", detail={"error": ValueError("private"), "score": np.float32(0.5)}),
            receipt(cost=float("nan"), input_tokens=10**400, amounts={"a": float("inf"), "b": np.int64(2)}),
            receipt(detail=cycle),
            receipt(detail={"text": "x" * 10**6}),
        ],
    )
    first, second, third, fourth = queries.latest(tmp_path, last=9)
    assert first.detail == {"error": "ValueError", "score": 0.5}
    assert (second.cost, second.input_tokens, second.amounts) == (None, None, {"b": 2})
    assert (third.detail, fourth.detail) == ({"dropped": "not_json"}, {"dropped": "too_large"})


def test_a_malformed_receipt_does_not_take_its_batch_with_it(tmp_path):
    write(tmp_path, [receipt(at=None), receipt(amounts=None), receipt(cost="free"), receipt()])
    assert queries.summarize(tmp_path).total.unknown_cost == 2


def test_unknown_cost_is_counted_apart_from_zero(tmp_path):
    write(tmp_path, [receipt(feature=KERNEL, event="request", cost=cost) for cost in (0.5, 0.0, None)])
    total = queries.summarize(tmp_path).requests.total
    assert (total.count, total.cost, total.unknown_cost) == (3, 0.5, 1)


def test_percentiles_are_by_nearest_rank_to_two_figures(tmp_path):
    write(tmp_path, [receipt(latency_ms=ms) for ms in (0.431, 12.4, 204, 1890)])
    total = queries.summarize(tmp_path).total
    assert [total.latency_ms(p) for p in (25, 50, 75, 95)] == [0.43, 12, 200, 1900]
    assert Summary().total.latency_ms(50) is None


AGES = st.one_of(st.integers(0, 1_500), st.integers(0, 2 * DAY), st.integers(0, 80 * DAY))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(AGES, st.sampled_from("ab"), st.integers(-9, 9)), max_size=30), AGES)
def test_rollups_agree_with_adding_up_every_receipt(tmp_path_factory, drawn, window):
    folder, now = tmp_path_factory.mktemp("rollups"), int(time.time())
    receipts = [
        receipt(feature=KERNEL, event="turn", at=now - age, session_id=name, reason=name, amounts={"n": n})
        for age, name, n in drawn
    ]
    for batch in (receipts[::2], receipts[1::2]):
        store.append(folder, [rows.to_row(r) for r in batch])
    inside = [r for r in receipts if r.at >= now - window]
    assert queries.summarize(folder, since=now - window) == Summary(tally_by_kind(inside))
    assert sum(day.count for day in queries.summarize_days(folder, since=now - window).values()) == len(inside)
    assert queries.count_sessions(folder, since=now - window) == len({r.session_id for r in inside})


def test_old_receipts_and_their_sums_are_deleted(tmp_path):
    old = receipt(feature=KERNEL, event="turn", session_id="old", at=time.time() - 200 * DAY)
    write(tmp_path, [old, *(receipt(at=time.time() - days * DAY) for days in range(7))])
    assert [r.feature for r in queries.latest(tmp_path, last=9)] == ["effort"] * 7
    with closing(sqlite3.connect(tmp_path / database.FILENAME)) as db:
        assert db.execute("SELECT min(start) FROM rollups").fetchone()[0] > time.time() - 20 * DAY
        assert db.execute("SELECT count(*) FROM sessions").fetchone() == (0,)


def test_a_clock_that_is_a_year_ahead_erases_nothing(tmp_path, monkeypatch):
    now = time.time()
    write(tmp_path, [receipt(at=now - days * DAY) for days in range(80)])
    with monkeypatch.context() as wrong:
        wrong.setattr(time, "time", lambda: now + 365 * DAY)
        for _ in range(3):
            write(tmp_path, [receipt(at=time.time(), reason="ahead")])
    write(tmp_path, [receipt(reason="latest")])
    assert queries.summarize(tmp_path).count == len(queries.latest(tmp_path, last=99)) == 84
    assert queries.latest(tmp_path, last=1)[0].reason == "latest"


def test_past_the_size_limit_the_oldest_go_and_their_sums_stay(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "MAX_BYTES", 200_000)
    for start in range(0, 3_000, 300):
        write(tmp_path, [receipt(detail={"n": n, "pad": "x" * 200}) for n in range(start, start + 300)])
    kept = [r.detail["n"] for r in queries.latest(tmp_path, last=3_000)]
    assert kept == list(range(3_000 - len(kept), 3_000))
    assert len(kept) > 100
    assert (tmp_path / database.FILENAME).stat().st_size < 2 * database.MAX_BYTES
    assert queries.summarize(tmp_path).count == 3_000


@pytest.mark.parametrize("session", ["a", "missing", "\udc80"])
def test_one_conversation_is_summed_alone(tmp_path, session):
    write(tmp_path, [receipt(session_id="a"), receipt(session_id="b")])
    assert queries.summarize(tmp_path, session_id=session).count == (session == "a")
