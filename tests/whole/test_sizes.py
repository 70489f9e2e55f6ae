"""Ten times the usual size, and input that is barely text."""

import json

import pytest

from hermes_switchyard import MAX_REQUEST_BYTES
from hermes_switchyard.hermes import delivers_context

IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
MESSAGES = {
    "5 MB of prose": "Something about a pdf. In notes.md, find the retry limit. " * 90_000,
    "5 MB in one word": "a" * 5_000_000,
    "5 MB of blank lines": "\n" * 5_000_000 + "thanks",
    "lone surrogates": "merge \ud800 these PDF files, see notes.md \udfff",
    "NULs": "merge\0these\0PDF files in notes.md\0",
    "empty": "",
    "only an image": [IMAGE],
    "an image and text": [{"type": "text", "text": "merge these PDF files"}, IMAGE],
    "nothing at all": None,
}
RESULTS = {
    "10 MB log": json.dumps({"output": "Downloading package 12345 [====>] 50%\n" * 270_000, "exit_code": 0}),
    "10 MB line": json.dumps({"output": "x" * 10_000_000, "exit_code": 1}),
    "10 MB of text": "plain words, not JSON. " * 440_000,
    "surrogates and NULs": json.dumps({"output": "bad \ud800 \0 bytes\n" * 2_000, "exit_code": 0}),
    "deep nesting": "[" * 100_000,
}


@pytest.fixture
def host(switchyard, furnish, jev):
    host = furnish(switchyard(None), jev, feature_timeout_seconds=20)  # so that each input is seen through
    host.prepare()
    return host


def test_any_message_gets_its_turn_and_its_receipt(host, jev, faults):
    for name, message in MESSAGES.items():
        turn = host.turn(message, session=name)
        assert turn.request()["messages"][-1]["role"] == "user"
        is_delivered = delivers_context(has_images=not isinstance(message, str), follows_unanswered=False)
        assert len(turn.context) <= (10_000 if is_delivered else 0)
        assert turn.finish("Done.") == "Done."
    assert faults(host) == []
    assert [receipt.session_id for receipt in host.receipts("kernel", "turn")] == list(MESSAGES)
    assert max(map(len, jev.raw_requests)) <= MAX_REQUEST_BYTES


def test_any_tool_call_and_result_gets_through(host, faults):
    turn = host.turn("install the dependencies", platform="telegram")
    for name, result in RESULTS.items():
        for tool in ("terminal", "web_extract"):
            assert turn.after_tool(tool, {"command": f"npm install {name}"}, result)
        assert turn.before_tool("terminal", {"command": f"rm -rf ~/data; echo {result}"})["action"] == "approve"
    assert faults(host) == []


def test_a_long_history_is_sent_unchanged(host, faults):
    earlier = [
        {"role": ("user", "assistant")[number % 2], "content": f"message {number} " * 50} for number in range(2_000)
    ]
    host.histories["session"] += earlier
    turn = host.turn("merge these two PDF files with qpdf")
    assert "Merge PDF files with qpdf." in turn.context
    assert turn.request()["messages"][:-1] == earlier
    assert faults(host) == []


def test_the_right_skill_is_found_among_5000_some_of_them_broken(switchyard, furnish, faults):
    host = furnish(switchyard(None), features={"embeddings": False})
    for number in range(5_000):
        host.add_skill(f"service-{number}", f"Operate service number {number}", f"Restart unit{number} when it stalls.")
    broken = [
        b"---\nname: [unclosed\n---\nbody",
        b"---\n- a list\n---\n",
        b"\xff\xfe\0bytes",
        b"",
        b"---\ndescription: 3\n",
    ]
    for number, content in enumerate(broken):
        host.add_skill(f"broken-{number}", "").write_bytes(content)
    host.prepare()
    assert "pdf-tools" in host.turn("merge these two PDF files with qpdf").context
    assert faults(host) == []
