import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard import Conversation, Turn
from hermes_switchyard.text.pastes import part


@pytest.mark.parametrize(
    "text",
    [
        "thanks",
        "v2.1",
        "Rename `load_config` in src/app.py, then see https://example.com/a?b=c",
        "Two things:\n\n1. fix the build\n2. write the release notes",
        "帮我把这个文件转换成 PDF",
        "मेरे लिए एक प्रस्तुति बनाओ\nकल तक चाहिए",
    ],
)
def test_prose_is_kept_whole(text):
    assert part(text).outline == part(text).prose == text


@pytest.mark.parametrize(
    ("text", "outline"),
    [
        ("Why?\n```\nIt is a sentence.\n```\nfix it", "Why?\n[pasted code, 3 lines]\nfix it"),
        ("Why?\n```\nIt never ends.", "Why?\n[pasted code, 2 lines]"),
        (
            "check this\ndb:\n  host: a\n\nport: 1\nand then tidy it",
            "check this\n[pasted config, 4 lines]\nand then tidy it",
        ),
        ("sort these\nname,age,town\nJo,3,Rome", "sort these\n[pasted table, 2 lines]"),
        ("10:00:01 up\nThe disk is full.\n10:00:02 down\n\nwhy?", "[pasted log, 3 lines]\n\nwhy?"),
        ("I ran tar -xf a b, and it hung", "I ran tar [pasted command line, 7 characters], and it hung"),
        ("is `a = b` right?", "is [pasted code, 7 characters] right?"),
        ("Look at this.\nPhrase:\nfour plain words follow here", "Look at this.\n[pasted config, 2 lines]"),
    ],
)
def test_a_paste_is_described_by_its_kind_and_size(text, outline):
    assert part(text).outline == outline


def test_a_turn_offers_its_request_apart_from_the_paste():
    turn = Turn("t", Conversation("c"), "Why does it fail?\n\n$ make\nerror: 1")
    assert (turn.prose, turn.parted.pastes[0].text) == ("Why does it fail?", "$ make\nerror: 1")


@settings(derandomize=True, deadline=None)
@given(st.text("ab -=`:,.|\"'{(\n\t密"))
def test_the_pieces_make_up_the_text(text):
    pieces = (piece if isinstance(piece, str) else piece.text for piece in part(text).pieces)
    assert "".join(pieces) == text.removesuffix("\n")
