"""The replay that `setup` opens with."""

from contextlib import closing

import pytest
from hermes_state import SessionDB

from hermes_switchyard_bill.replay import preview, scratch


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


def test_it_takes_only_the_latest_calls(host, monkeypatch):
    monkeypatch.setattr(preview, "MOST_CALLS", 4)
    converse(host, 3, 3, 3)
    assert [(found.id, len(found.steps)) for found in preview._latest(host.kit("bill"))] == [("s1", 1), ("s2", 3)]


def test_a_slow_machine_gets_a_figure_from_a_smaller_sample_and_is_told_so(host, monkeypatch):
    monkeypatch.setattr(preview, "PLAYS_FOR_SECONDS", 0)
    monkeypatch.setattr(preview, "GIVES_UP_SECONDS", 300)
    converse(host, 3, 3)
    said = lines(host)
    assert all(words in said for words in ("1 model call in 1 conversation", "% less", "cannot show whether"))


def test_it_gives_up_on_a_hermes_that_does_not_start(host, monkeypatch):
    monkeypatch.setattr(preview, "GIVES_UP_SECONDS", 0)
    converse(host, 1)
    assert lines(host).endswith("See it later with: hermes switchyard bill --replay")


def test_a_large_index_comes_along_and_a_large_file_of_a_skill_does_not(tmp_path):
    names = ["plugin-data/hermes-switchyard/any/index", "skills/film/reel"]
    for name in names:
        (tmp_path / "home" / name).parent.mkdir(parents=True)
        (tmp_path / "home" / name).write_bytes(bytes(5 << 20))
    scratch.furnish(tmp_path / "scratch", tmp_path / "home")
    assert [(tmp_path / "scratch" / name).exists() for name in names] == [True, False]
