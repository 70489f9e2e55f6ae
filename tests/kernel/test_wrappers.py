"""Features judge the user's own words, whatever Hermes wraps around them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard.text.wrappers import unwrap

TASK = "now prove it\n\nand show [every] step"
NOTES = [
    "[Triggering message id: `12` — use as `message_id` for reply/react/pin via the discord tools.]\n\n",
    "[Recent channel messages]\n[Ana] seen arxiv?\n\n[Bo] no\n\n[New message]\n",
    "[Thread context — prior messages in this thread:]\nAna: pdf\n[End of thread context]\n\n",
    "[Observed Telegram group context - context only]\n[Ana|1]\nhi\n\n[Current addressed message - answer only this]\n",
    "[System note: The user's previous session expired.]\n\n",
    "[Sat 2027-01-02 09:00:00 UTC] ",
    "[Voice input — respond concisely.] ",
    '[The user reacted 👍 to your message: "done"]\n\n',
    "## Script Output\nUse it as context.\n\n```\nreport\n```sh\ndf\n```\n\nmore\n```\n\n",
    "## Job notepad (persistent across runs)\nUpdate it via the CLI.\n\n- seen: 4\n\n",
]
ATTACHMENTS = [
    "[The user sent a document: 'a.pdf'. It is saved at: /c/a.pdf. Extract the text.]\n\n",
    "[The user sent an image~ Here's what I can see:\nA [chart]\n\nof sales]\n[If you need a closer look, ask ~]\n\n",
    "[User attached file: /c/a.xlsx]\n",
]


@pytest.mark.parametrize("sender", ["", "[Sam] ", "[Sam | Slack user <@U1>] ", "[Sam|42]\n"])
@pytest.mark.parametrize("wrapper", NOTES + ATTACHMENTS)
def test_each_wrapper_comes_off(wrapper, sender):
    assert unwrap(wrapper + sender + TASK, "discord") == (TASK, "", wrapper in ATTACHMENTS, False)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(NOTES + ATTACHMENTS), max_size=4, unique=True))
def test_wrappers_nest_in_any_order(wrappers):
    assert unwrap("".join(wrappers) + "[Sam] " + TASK, "slack").request == TASK


@pytest.mark.parametrize("whose", ["", " your previous message"])
def test_a_quoted_reply_is_context(switchyard, feature, whose):
    turns = []
    host = switchyard(modules={"a": feature(decide_turn=lambda turn: turns.append(turn))})
    quote = 'I searched "arxiv" [1]\n\nand found three papers'
    host.turn(f'[Replying to{whose}: "{quote}"]\n\n[Sam] thanks!', platform="telegram").finish()
    host.turn("bye", platform="telegram")
    assert (turns[0].request, turns[0].quoted, turns[1].previous, turns[1].quoted) == ("thanks!", quote, "thanks!", "")


@pytest.mark.parametrize(
    "message",
    [
        "sum it\n\n--- Attached Context ---\n\n📄 @file:a.csv\n```\n1\n```",
        "sum it\n\n[Image attached at: /c/a.png]",
        "sum it\n[Attached file: a.csv]\nURI: file:///a.csv\n\n1,2",
        "[The user sent a text document: 'a.csv'.]\n\n[Content of a.csv]:\n1,2\n\n3,4\n\n\nsum it",
    ],
)
def test_an_attached_text_is_not_the_request(message):
    assert unwrap(message, "telegram") == ("sum it", "", True, False)


@pytest.mark.parametrize(
    "message",
    [
        "[IMPORTANT: Background process p1 completed (exit code 0).\nOutput: thanks]",
        '[The user sent a sticker 😀~ It shows: "a cat" (=^.w.^=)]',
        "[Content of a.md]:\n# Notes\n\nmerge the PDFs\n",
    ],
)
def test_a_message_can_hold_none_of_the_users_words(message):
    assert unwrap(message, "telegram").request == ""


@pytest.mark.parametrize(
    ("platform", "message"),
    [
        ("cli", "[staging] restart it"),
        ("cli", '"quoted"'),
        ("telegram", "[ERROR] connection refused"),
        ("telegram", "[3, 1, 2] sort these"),
        ("telegram", "[the docs](https://example.org) are wrong"),
        ("telegram", 'why does it print [Replying to: "x"]\n\nhere?'),
    ],
)
def test_the_users_own_brackets_stay(platform, message):
    assert unwrap(message, platform).request == message


@pytest.mark.parametrize(
    "message",
    [
        "[IMPORTANT: You are running as a scheduled cron job. Say [SILENT] if idle.]\n\ncheck the feed",
        '[IMPORTANT: The user has invoked the "rss" skill.]\n\nBody\n\nThe user has provided the following '
        "instruction alongside the skill invocation: check the feed\n\n[Runtime note: none]",
        'check the feed\n\nRespond with a JSON object matching this schema:\n```json\n{"a": "string"}\n```',
        '<skills>\n<skill name="rss">\nBody\n</skill>\n</skills>\n\ncheck the feed\n\n\n**IMPORTANT: You MUST respond '
        'with a JSON object matching this schema:**\n```json\n{\n  "a": {}\n}\n```\nReturn ONLY the JSON object.',
        "check the feed\n\n**Expected JSON schema:**\n```json\n{}\n```\n\nRespond with ONLY a JSON object. No fences.",
        "check the feed\n\nRespond ONLY with a valid JSON object. No explanation,\nmarkdown or other text.",
    ],
)
def test_the_request_is_the_task_without_its_wrappers(message):
    assert unwrap(message).request == "check the feed"


@pytest.mark.parametrize(
    "message",
    [
        'Hi.\n\nReturn JSON in this schema:\n{"a": "string"}\n\nNow prove that the lock cannot deadlock.',
        'Why is this rejected?\n\nHere is my JSON schema:\n{"type": "object"}',
    ],
)
def test_a_schema_inside_the_task_stays_in_the_request(message):
    assert unwrap(message).request == message
