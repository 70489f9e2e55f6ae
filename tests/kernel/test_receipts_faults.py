"""Other processes, crashes and bad disks cost at most receipts: never a turn, and never a file."""

import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from hermes_switchyard.contract.receipt import Receipt, ReceiptsError
from hermes_switchyard.receipts import database, queries, writer
from hermes_switchyard.receipts.database import FILENAME
from hermes_switchyard.receipts.writer import Writer

PRELUDE = """
import logging, os, sys, time
from pathlib import Path
from hermes_switchyard.receipts import store
from hermes_switchyard.contract.receipt import Receipt
from hermes_switchyard.receipts.writer import Writer
writer = Writer(Path(sys.argv[1]))
def write(feature, count=1):
    for _ in range(count):
        writer.write(Receipt(feature=feature, event="e", outcome="o", reason="r"))
"""


def start(folder, code):
    return subprocess.Popen([sys.executable, "-c", PRELUDE + code, folder], stdout=subprocess.PIPE, text=True)


def finish(process):
    output, _ = process.communicate(timeout=120)
    assert process.returncode == 0
    return output


def write(folder, count=1):
    each = Writer(folder)
    for _ in range(count):
        each.write(Receipt(feature="f", event="e", outcome="o", reason="r"))
    assert each.flush(timeout=60)
    return each


def test_four_processes_share_the_file_and_one_killed_mid_write_harms_nothing(tmp_path):
    victim = start(
        tmp_path,
        "write('victim', 5); writer.flush(60)\n"
        "store._prune = lambda db: print('in a transaction', flush=True) or time.sleep(60)\n"
        "write('victim', 500); time.sleep(60)",
    )
    others = [start(tmp_path, f"for _ in range(20): write('{name}', 10); writer.flush(60)") for name in "abc"]
    with victim:
        assert victim.stdout.readline() == "in a transaction\n"
        victim.kill()
    while any(process.poll() is None for process in others):
        assert queries.summarize(tmp_path).count >= 5
        time.sleep(0.01)
    for process in others:
        finish(process)
    expected = {"a": 200, "b": 200, "c": 200, "victim": 5}
    assert Counter(r.feature for r in queries.latest(tmp_path, last=9_999)) == expected
    assert queries.summarize(tmp_path).counts("feature") == expected


@pytest.mark.parametrize("leave", ["sys.exit()", "logging.shutdown(); os._exit(0)"])
def test_receipts_are_on_disk_at_exit(tmp_path, leave):
    finish(start(tmp_path, f"write('last'); {leave}"))
    assert queries.summarize(tmp_path).count == 1


def test_a_forked_worker_stores_its_own_receipts_and_not_its_parents(tmp_path):
    fork = (
        "import multiprocessing; write('parent')\n"
        "def work(): global writer; writer = Writer(Path(sys.argv[1])); write('child')\n"
        "child = multiprocessing.get_context('fork').Process(target=work); child.start(); child.join()"
    )
    finish(start(tmp_path, fork))
    assert queries.summarize(tmp_path).counts("feature") == {"parent": 1, "child": 1}


def test_a_full_disk_drops_receipts_until_there_is_room(tmp_path):
    write(tmp_path)
    output = finish(
        start(
            tmp_path,
            "from resource import *\n"
            "setrlimit(RLIMIT_FSIZE, (40_000, RLIM_INFINITY)); write('lost', 1_000); writer.flush(60)\n"
            "setrlimit(RLIMIT_FSIZE, (RLIM_INFINITY,) * 2); write('kept'); writer.flush(60)\n"
            "print(writer.dropped)",
        )
    )
    assert int(output) > 0
    assert queries.summarize(tmp_path).count == 1_002 - int(output)
    assert queries.latest(tmp_path, last=1)[0].feature == "kept"
    assert not list(tmp_path.glob("*corrupt*"))


def test_a_read_only_home_is_logged_once_and_raises_nothing(tmp_path, monkeypatch, caplog):
    def refuse(path, **_):
        raise PermissionError(13, "Permission denied")  # file modes do not stop root, who runs CI

    monkeypatch.setattr(Path, "mkdir", refuse)
    each = write(tmp_path / "data")
    each.write(Receipt(feature="f", event="e", outcome="o", reason="r"))
    assert each.flush(timeout=60)
    assert each.dropped == 2
    assert caplog.text.count("Permission denied") == 1


def not_a_database(data):
    return b"not a database" * 99


def cut_short(data):
    return data[: len(data) // 2]


def overwritten_pages(data):
    return data[:4096] + b"\xff" * (len(data) - 4096)


@pytest.mark.parametrize("damage", [not_a_database, cut_short, overwritten_pages])
def test_a_corrupt_database_is_set_aside_whole(tmp_path, damage):
    write(tmp_path, 500)
    damaged = damage((tmp_path / FILENAME).read_bytes())
    (tmp_path / FILENAME).write_bytes(damaged)
    with pytest.raises(ReceiptsError, match="corrupt"):
        queries.latest(tmp_path, last=1)
    write(tmp_path)
    assert queries.summarize(tmp_path).count == 1
    assert [path.read_bytes() for path in tmp_path.glob("receipts.corrupt-*.db")] == [damaged]


def test_a_newer_versions_database_is_left_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILENAME)) as db:
        db.executescript("CREATE TABLE future (x); PRAGMA user_version = 2")
    before = (tmp_path / FILENAME).read_bytes()
    assert write(tmp_path).dropped == 1
    with pytest.raises(ReceiptsError, match="newer Switchyard"):
        queries.summarize(tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {FILENAME: before}


def test_a_held_lock_delays_receipts_and_bounds_the_queue(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_BUSY_SECONDS", 0.02)
    monkeypatch.setattr(writer, "QUEUE_LIMIT", 10)
    each = write(tmp_path)
    with closing(sqlite3.connect(tmp_path / FILENAME, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        for _ in range(25):
            each.write(Receipt(feature="f", event="e", outcome="o", reason="r"))
        assert not each.flush(timeout=0.2)
    assert each.flush(timeout=60)
    assert (queries.summarize(tmp_path).count, each.dropped) == (11, 15)


def test_deleting_the_file_under_a_running_process_starts_a_new_one(tmp_path):
    each = write(tmp_path, 3)
    for path in list(tmp_path.iterdir()):
        path.unlink()
    each.write(Receipt(feature="f", event="e", outcome="o", reason="r"))
    assert each.flush(timeout=60)
    assert queries.summarize(tmp_path).count == 1
