"""Reading recordings from files and from Hermes's own database."""

import gzip
import json
import time

import pytest
from hermes_state import SessionDB

from hermes_switchyard import UsageError
from hermes_switchyard_bill.replay import files, history

CALL = {"id": "a", "type": "function", "function": {"name": "terminal", "arguments": '{"command": "ls"}'}}
MESSAGES = [
    {"role": "system", "content": "Left out."},
    {"role": "user", "content": [{"type": "text", "text": "Größe?\u2028"}]},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "a", "content": "one file"},
    {"role": "tool", "tool_call_id": "orphan", "content": "Left out."},
    {"role": "assistant", "content": "Small."},
]
LINE = json.dumps({"id": "x", "messages": MESSAGES}, ensure_ascii=False)


@pytest.mark.parametrize(
    "data",
    [
        f"{LINE}\n\n{LINE}".encode(),
        f"{LINE}\r\n{LINE}\r\n".encode("utf-8-sig"),
        f"{LINE}\r{LINE}".encode("utf-16"),
        gzip.compress(f"{LINE}\n{LINE}\n".encode()),
    ],
    ids=["plain", "windows", "utf-16", "gzip"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "work.jsonl").write_bytes(data)
    first, second = files.read(tmp_path)
    assert first == second
    asking, answering = first.steps
    assert (asking.said, asking.uses[0].result, answering.reply) == ("Größe?\u2028", "one file", "Small.")
    assert asking.answered_at - asking.asked_at == 10


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (f"{LINE}\n{{".encode(), "line 2"),
        (b"[]", 'a list of "messages"'),
        (b'{"messages": [{"content": "hi"}]}', "message 1 is not in OpenAI's chat format: it has no 'role'"),
        (b'{"messages": [{"role": "user", "ts": "noon"}]}', "noon"),
        (b"[" * 100_000, "line 1"),
        (gzip.compress(LINE.encode())[:-9], "cannot read"),
        (b"\x80\x81", "cannot read"),
    ],
    ids=["json", "shape", "role", "time", "nesting", "cut short", "binary"],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, data, complaint):
    (tmp_path / "bad.jsonl").write_bytes(data)
    with pytest.raises(UsageError, match=complaint):
        files.read(tmp_path / "bad.jsonl")


@pytest.fixture
def database(tmp_path):
    database = SessionDB(tmp_path / "state.db")
    database.create_session("first", "telegram")
    for message in MESSAGES[1:]:
        database.append_message("first", **message)
    yield database
    database.close()


def test_history_is_read_while_hermes_has_it_open(tmp_path, database):
    [found] = history.read(tmp_path, 0)
    assert (found.platform, found.steps[0].said, len(found.steps)) == ("telegram", "Größe?\u2028", 2)
    assert found.steps[0].uses[0].arguments == {"command": "ls"}
    assert not history.read(tmp_path, time.time() + 1)


def test_messages_that_compaction_copied_are_not_model_calls(tmp_path, database):
    database.archive_and_compact(
        "first", [*map(dict, MESSAGES[1:]), {"role": "user", "content": "[CONTEXT COMPACTION] ..."}]
    )
    database.end_session("first", "compression")
    database.create_session("second", "telegram", parent_session_id="first")
    for message in MESSAGES[1:]:
        database.append_message("second", **message)
    assert [len(found.steps) for found in history.read(tmp_path, 0)] == [2]


def test_a_missing_or_damaged_database_is_explained(tmp_path):
    with pytest.raises(UsageError, match="no conversation"):
        history.read(tmp_path, 0)
    (tmp_path / "state.db").write_text("not a database" * 99)
    with pytest.raises(UsageError, match="cannot read"):
        history.read(tmp_path, 0)
