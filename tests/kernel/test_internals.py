"""All that is taken from inside Hermes is declared, and this Hermes has it."""

import json
import sys
from types import SimpleNamespace

import pytest

from hermes_switchyard import Conversation, Feature, Internals, Turn, find_in_hermes
from hermes_switchyard.cli import status


def test_a_look_up_finds_what_moved_and_gives_none_for_what_is_gone():
    table = Internals()
    moved = table.add("no.such.module, json:dumps", "p", "w")
    gone = table.add("json:no_such_name", "p", "w")
    assert (moved.find(), moved.loaded(), moved.exists()) == (json.dumps, json.dumps, True)
    assert (gone.find(), gone.loaded(), gone.exists()) == (None, None, False)
    assert (find_in_hermes("json", "dumps"), find_in_hermes("no.such.module", "x")) == (json.dumps, None)
    with pytest.raises(ValueError, match="module:name"):
        table.add("json.dumps", "p", "w")


def test_checking_a_module_does_not_run_it(tmp_path, monkeypatch):
    (tmp_path / "slow_part.py").write_text("raise RuntimeError\ndef helper(self):\n    self._state = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    table = Internals()
    assert table.add("slow_part:helper", "p", "w").exists()
    assert table.add("slow_part:_state", "p", "w", attribute=True).exists()
    assert not table.add("slow_part:help", "p", "w").exists()
    assert "slow_part" not in sys.modules


def test_status_names_what_is_missing_and_what_follows(switchyard):
    table = Internals()
    table.add("tools.registry:crystal_ball", "seeing ahead", "it guesses")
    table.add("tools.registry:tarot", "seeing further", "it guesses", optional=True)
    host = switchyard(["seer"], modules={"seer": SimpleNamespace(feature=Feature(internals=table))})
    with host.serving():
        notes = [warning["detail"] for warning in status.collect(host.profile)["warnings"]]
    assert notes == [
        "This Hermes has no tools.registry:crystal_ball, which seer uses for seeing ahead. Without it, it guesses."
        " A newer Switchyard may do without it."
    ]


@pytest.mark.parametrize(
    ("tools", "words"),
    [
        ({"fetch", "tool_call"}, 'fetch with {"id": "é"}'),
        (set(), 'fetch with {"id": "é"}'),
        ({"terminal", "tool_call"}, 'tool_call with name "fetch" and arguments {"id": "é"}'),
    ],
)
def test_a_note_says_how_this_host_lets_a_tool_be_called(tools, words):
    assert Turn("turn", Conversation("session"), tools=frozenset(tools)).how_to_call("fetch", id="é") == words
