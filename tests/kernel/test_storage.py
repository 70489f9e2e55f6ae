"""Files and databases survive crashes, damage and other versions."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from hermes_switchyard.storage import Database, JsonFile, StorageError, journal, replacing, write_atomically

FIRST = ["CREATE TABLE IF NOT EXISTS notes (text TEXT)"]
SECOND = ["ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 3"]


@pytest.fixture
def notes(tmp_path):
    return Database(tmp_path / "data 100%" / "notes.db", [FIRST])


@pytest.fixture(params=[(3, 40, 1), (3, 51, 3)], ids=["journal", "wal"])
def either_journal(request, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", request.param)


def add(database, text):
    with database.writing() as db:
        db.execute("INSERT INTO notes (text) VALUES (?)", [text])


def rows(database):
    with database.reading() as db:
        return db.execute("SELECT * FROM notes").fetchall()


def journal_mode(database):
    with database.writing() as db:
        return db.execute("PRAGMA journal_mode").fetchone()[0]


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    write_atomically(tmp_path / "file", "old")
    with pytest.raises(ZeroDivisionError), replacing(tmp_path / "file") as draft:
        draft.write(b"half" * (1 // 0))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


def test_a_replaced_file_keeps_its_link_and_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    write_atomically(real, "old")
    assert real.stat().st_mode & 0o777 == 0o600
    real.chmod(0o640)
    link.symlink_to(real)
    write_atomically(link, "né\r\n")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, "né\r\n".encode(), 0o640)


@pytest.mark.parametrize("content", [b"", b"[1]", b'{"version": 1, "a"', b"\xff\xfe\x00", b'{"a": 1}'])
def test_a_damaged_json_file_is_empty_and_can_be_written(tmp_path, content):
    file = JsonFile(tmp_path / "facts.json", version=1)
    file.path.write_bytes(content)
    assert file.read() == {}
    file.write({"a": 2})
    assert file.read() == {"a": 2}


def test_a_newer_json_file_is_left_untouched(tmp_path):
    newer, older = (JsonFile(tmp_path / "facts.json", version) for version in (2, 1))
    newer.write({"a": 1})
    with pytest.raises(StorageError, match="newer Switchyard"):
        older.write({"a": 2})
    assert (older.read(), newer.read()) == ({}, {"a": 1})


def test_reading_creates_nothing(notes):
    assert rows(notes) == []
    assert not notes.path.parent.exists()


def test_an_older_database_is_migrated_and_a_newer_left_untouched(notes, either_journal):
    add(notes, "kept")
    assert rows(Database(notes.path, [FIRST, SECOND])) == [("kept", 3)]
    before = notes.path.read_bytes()
    for use in (lambda: rows(notes), lambda: add(notes, "lost")):
        with pytest.raises(StorageError, match="format 2; this one knows 1"):
            use()
    assert notes.path.read_bytes() == before


def test_a_database_with_tables_and_no_version_is_adopted(notes):
    notes.path.parent.mkdir()
    with closing(sqlite3.connect(notes.path)) as db:
        db.executescript("CREATE TABLE notes (text TEXT); INSERT INTO notes VALUES ('kept')")
    assert rows(notes) == [("kept",)]


def test_a_corrupt_database_is_set_aside_by_the_first_write(notes, either_journal):
    write_atomically(notes.path, b"not a database" * 100)
    for use in (lambda: rows(notes), lambda: add(notes, "lost")):
        with pytest.raises(StorageError, match="is corrupt"):
            use()
    add(notes, "new")
    assert rows(notes) == [("new",)]
    assert [path.read_bytes()[:14] for path in notes.path.parent.glob("notes.corrupt-*.db")] == [b"not a database"]


def test_a_mistake_in_a_block_undoes_it_and_costs_no_data(notes, either_journal):
    add(notes, "kept")
    with pytest.raises(StorageError, match="syntax error"), notes.writing() as db:
        db.execute("DELETE FROM notes").execute("SELEKT")
    assert rows(notes) == [("kept",)]


def test_a_writer_that_was_killed_is_undone_for_the_next_reader(notes, either_journal):
    add(notes, "kept")
    script = (
        "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('PRAGMA cache_size = 1');"
        "db.executemany('INSERT INTO notes VALUES (?)', [['x' * 5000]] * 100); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, notes.path], check=True)
    assert rows(notes) == [("kept",)]


@pytest.mark.parametrize(
    ("version", "file_system", "expected"),
    [
        ((3, 51, 3), "ext4", "wal"),
        ((3, 50, 7), "ext4", "wal"),
        ((3, 44, 6), "ext4", "wal"),
        ((3, 51, 2), "ext4", "delete"),
        ((3, 45, 1), "ext4", "delete"),
        ((3, 51, 3), "fuse.virtiofs", "delete"),
        ((3, 51, 3), "9p", "delete"),
    ],
)
def test_wal_is_used_only_where_it_is_safe(notes, tmp_path, monkeypatch, version, file_system, expected):
    mount_point = str(notes.path.parent).replace(" ", r"\040")
    (tmp_path / "mounts").write_text(f"root / 9p rw 0 0\nshare {mount_point} {file_system} rw 0 0\n")
    monkeypatch.setattr(journal, "_MOUNTS", tmp_path / "mounts")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", version)
    assert journal_mode(notes) == expected


def test_the_user_can_forbid_wal(notes, tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 51, 3))
    journal.forbid_wal(tmp_path)
    assert journal_mode(notes) == "delete"
