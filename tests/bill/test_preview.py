"""The replay that `setup` opens with."""

from contextlib import closing

import pytest
from hermes_state import SessionDB

from hermes_switchyard_bill.replay import preview


@pytest.fixture
def host(switchyard):
    return switchyard(["bill"])


def lines(host):
    return "\n".join(preview.lines(host.profile.kit("bill"), ["bill", "prefix"], {}))


def converse(host, *lengths):
    with closing(SessionDB(host.path / "state.db")) as database:
        for number, length in enumerate(lengths):
            database.create_session(f"s{number}", "cli")
            for _ in range(length):
                database.append_message(f"s{number}", "user", "And then?")
                database.append_message(f"s{number}", "assistant", "Then this.")


def test_it_is_quiet_without_history(host):
    assert lines(host) == ""
    converse(host, 0)
    assert lines(host) == ""


def test_it_replays_only_the_latest_calls_and_says_that_it_is_a_replay(host, monkeypatch):
    monkeypatch.setattr(preview, "MOST_CALLS", 4)
    monkeypatch.setattr(preview, "SECONDS", 300)
    converse(host, 3, 3, 3)
    said = lines(host)
    assert all(words in said for words in ("4 model calls of your 2 latest", "% less", "That is a replay"))


def test_it_gives_up_at_its_time_limit(host, monkeypatch):
    monkeypatch.setattr(preview, "SECONDS", 0)
    converse(host, 1)
    assert lines(host).endswith("See it later with: hermes switchyard bill --replay")
