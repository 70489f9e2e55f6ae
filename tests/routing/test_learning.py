"""Seeing what routing did, correcting it, and what it learns."""

import json
import shutil
import time

import pytest

from hermes_switchyard_routing.learning.fingerprint import Fingerprint
from hermes_switchyard_routing.learning.lessons import MAX_LESSONS, Lesson, Lessons

SCAN = "get the text out of these scanned contracts"
RESCAN = "extract the text from the scanned contracts"
OTHER_SCAN = "ocr the photos of my receipts"
JARGON, JARGON_AGAIN = "do the Friday roundup for Ingrid", "Ingrid needs her Friday roundup, can you do it?"
TIERS = pytest.mark.parametrize("features", [["routing"], ["routing", "embeddings"]], ids=["words", "meaning"])


def loaded(host, message):
    context = host.turn(message, session=f"fresh {time.monotonic()}").context
    return context.partition('<skill name="')[2].partition('"')[0]


def stored(host, lessons):
    """Learning within a turn is done in the background."""
    path, deadline = host.kit("routing").data_dir / "lessons.json", time.monotonic() + 20
    while not (path.exists() and len(json.loads(path.read_text())["lessons"]) >= lessons):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return path


def open_skill(turn, name):
    turn.after_tool("skill_view", {"name": name}, json.dumps({"success": True, "name": name, "content": ""}))


def test_a_person_sees_a_load_and_the_model_and_programs_do_not(routed):
    host = routed()
    assert host.turn(SCAN, platform="cron", session="job").finish("Done.") == "Done."
    reply = host.turn(SCAN, platform="telegram").finish("Done.")
    assert reply == "Done.\n\nSkill: loaded scanned-documents · /switchyard why"
    body = {"messages": [{"role": "assistant", "content": reply}, {"role": "user", "content": "hi"}]}
    assert host.turn("hi", platform="telegram").request(body)["messages"][0]["content"] == "Done."


def test_why_gives_the_candidates_and_the_words_that_no_receipt_holds(routed):
    host = routed()
    host.turn(SCAN)
    assert "Loaded scanned-documents: it was the clear best" in host.slash("why")
    assert '"text", "scanned"' in host.slash("why")
    assert "contracts" not in repr(host.receipts())


@TIERS
def test_one_correction_teaches_the_request_in_other_words_and_after_a_restart(routed, features):
    host = routed(features=features)
    assert loaded(host, JARGON) == ""
    assert "Learned: release-notes" in host.slash("routing use Release-Notes")
    assert loaded(host, JARGON_AGAIN) == "release-notes"
    assert "you chose it for a request like this" in host.slash("why")
    assert loaded(host, SCAN) == "scanned-documents"
    assert not any(word in stored(host, 1).read_text().lower() for word in ("friday", "roundup", "ingrid"))
    without_embedder = routed()
    shutil.copy(stored(host, 1), without_embedder.kit("routing").data_dir)
    assert loaded(without_embedder, JARGON_AGAIN) == "release-notes"


def test_trying_again_loads_the_skill_just_taught(routed):
    host = routed()
    host.turn(JARGON).finish()
    host.slash("routing use release-notes")
    assert '<skill name="release-notes">' in host.turn("try again").context


@TIERS
def test_a_mistaken_lesson_spares_the_skill_and_can_be_taken_back(routed, features):
    host = routed(features=features)
    host.turn(SCAN).finish()
    host.turn("thanks").finish()
    assert "not scanned-documents" in host.slash("routing wrong")
    assert loaded(host, OTHER_SCAN) == "scanned-documents"
    assert loaded(host, RESCAN) == ""
    host.slash("routing use scanned-documents")
    assert loaded(host, SCAN) == "scanned-documents"


def test_a_correction_in_the_user_own_words_gets_no_skill_and_is_learned(routed, decided):
    host = routed()
    host.turn(SCAN).finish()
    assert host.turn("no, that's the wrong skill, I meant our own code").context == ""
    assert decided(host) == ("nothing", "correction")
    assert any(receipt.amounts.get("next_turn_user_correction") for receipt in host.receipts("kernel"))
    stored(host, 1)
    assert loaded(host, SCAN) == ""


def test_a_correction_that_names_the_right_skill_loads_and_learns_it(routed):
    host = routed()
    host.turn(SCAN).finish()
    assert '<skill name="meeting-minutes">' in host.turn("wrong skill, use the meeting-minutes skill").context
    stored(host, 2)
    assert loaded(host, RESCAN) == "meeting-minutes"


def test_a_skill_that_the_model_opens_is_pointed_to_next_time_and_loaded_in_the_end(routed):
    host = routed()
    open_skill(host.turn(JARGON, session="first"), "release-notes")
    stored(host, 1)
    second = host.turn(JARGON_AGAIN, session="second")
    assert "- `release-notes`" in second.context
    open_skill(second, "release-notes")
    stored(host, 2)
    assert loaded(host, JARGON) == "release-notes"


@pytest.mark.parametrize("settings", [{"automatic_skill_learning": False}, {"features": {"routing": "shadow"}}])
def test_nothing_is_learned_unasked_when_learning_is_off(routed, settings):
    host = routed(settings)
    open_skill(host.turn(JARGON), "release-notes")
    assert "learned" not in [receipt.outcome for receipt in host.receipts("routing")]


def test_never_leaves_a_skill_to_be_named_and_forget_erases_everything(routed):
    host = routed()
    host.slash("routing never scanned-documents")
    assert "scanned-documents" not in host.turn(SCAN).context
    assert loaded(host, "use the scanned-documents skill") == "scanned-documents"
    assert "Only when named: scanned-documents" in host.slash("routing")
    path = stored(host, 0)
    host.slash("routing forget")
    assert not path.exists()
    assert loaded(host, SCAN) == "scanned-documents"


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("routing wrong", "has not loaded or pointed"),
        ("routing use release-notes", "no request to learn from"),
        ("routing never relase-notes", "Did you mean release-notes?"),
        ("routing forget release-notes", "learned nothing about"),
        ("routing use", "/switchyard routing use NAME"),
    ],
)
def test_a_command_that_cannot_teach_says_why(routed, command, answer):
    assert answer in routed().slash(command)


@pytest.mark.parametrize("content", ["{", '{"version": 1, "lessons": [3, {"kind": "use"}], "never": 7}'])
def test_damaged_lessons_are_ignored(routed, content):
    host = routed()
    (host.kit("routing").data_dir / "lessons.json").write_text(content)
    assert loaded(host, SCAN) == "scanned-documents"


def test_lessons_are_bounded_and_corrections_outlast_openings():
    lessons = Lessons().add(Lesson("use", "taught", Fingerprint({0: 1.0})))
    for number in range(1, 2 * MAX_LESSONS):
        lessons = lessons.add(Lesson("opened", "browsed", Fingerprint({number: 1.0})))
    assert len(lessons.taught) == MAX_LESSONS
    assert lessons.taught[0].skill == "taught"
