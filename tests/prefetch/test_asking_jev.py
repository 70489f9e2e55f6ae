"""Unsure look-ups, against a stand-in for Jev."""

import pytest

UNSURE = "In notes.md, find the download proxy"


@pytest.fixture
def ask(start, jev):
    return start(jev=jev)


def test_sure_cases_send_nothing(ask, jev):
    assert ask("In notes.md, find the retry limit").passages
    assert not ask("In notes.md, find the Kubernetes namespace").passages
    assert not jev.requests


def test_jev_chooses_among_the_few_best_passages_in_one_request(ask, jev, write, root):
    write("notes.md", (root / "notes.md").read_text("utf-8") + "\nSomething else.\n" * 9)
    jev.decide = lambda state, name, _: float("7 times" in state["passages"][name.partition(".")[2]]["text"])
    found = ask(UNSURE)
    assert [passage.lines for passage in found.passages] == ["5-5"]
    assert (found.reason, found.receipt.tier) == ("found_by_jev", "jev")
    (request,) = jev.requests
    assert len(request["questions"]) == len(request["state"]["passages"]) == 4


def test_nothing_is_attached_if_jev_says_no(ask, jev):
    jev.decide = lambda *_: 0.1
    found = ask(UNSURE)
    assert (found.context, found.reason) == ("", "uncertain_or_absent")


def test_a_failure_leaves_the_turn_plain(ask, jev):
    jev.fault = 500
    found = ask(UNSURE)
    assert (found.context, found.receipt.outcome) == ("", "failed")


def test_a_file_changed_during_the_wait_means_no_prefetch(ask, jev, root):
    notes = root / "notes.md"
    changed = notes.read_bytes().replace(b"7 times", b"8 times")
    jev.decide = lambda *_: notes.write_bytes(changed) and 0.9
    found = ask(UNSURE)
    assert (found.context, found.reason) == ("", "source_changed")


def test_a_marked_file_and_a_request_for_privacy_stay_on_the_device(ask, jev, root, write):
    assert ask(f"{UNSURE}. Don't send it anywhere").receipt.tier == "device"
    write("notes.md", "<!-- CONFIDENTIAL -->\n" + "\nFiller.\n" * 6 + (root / "notes.md").read_text("utf-8"))
    assert ask(UNSURE).receipt.tier == "device"
    assert not jev.requests
