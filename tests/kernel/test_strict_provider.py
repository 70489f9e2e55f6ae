"""The strict provider's own rules, which other tests rely on."""

import httpx
import pytest

from hermes_switchyard.testing import FakeProvider, Reply

SHORT, LONG = {"type": "ephemeral"}, {"type": "ephemeral", "ttl": "1h"}
CALL = {"type": "tool_use", "id": "a", "name": "terminal", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "a", "content": "ok"}
DROP = {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}}
LOW = {"role": "system", "content": [], "output_config": {"effort": "low"}}
EFFORT_BETA = "mid-conversation-output-config-2026-07-01"


@pytest.fixture
def claude():
    with FakeProvider("anthropic", "claude-opus-5-5") as server:
        yield server


@pytest.fixture(scope="module")
def client():
    with httpx.Client(trust_env=False) as client:
        yield client


@pytest.fixture
def send(claude, client):
    def send(*messages, beta="", **fields):
        body = {"model": claude.model, "system": [text("s", 1000, SHORT)], "messages": messages, "stream": True}
        return client.post(f"{claude.url}/v1/messages", json=body | fields, headers={"anthropic-beta": beta})

    return send


def text(letter, tokens=100, marker=None):
    return {"type": "text", "text": letter * 4 * tokens, **({"cache_control": marker} if marker else {})}


def user(*blocks):
    return {"role": "user", "content": blocks}


def assistant(*blocks):
    return {"role": "assistant", "content": blocks}


def test_each_read_renews_an_entry_and_the_longer_life_costs_more(claude, send):
    for pause in (0, 200, 200, 301):
        claude.wait(pause)
        send(user(text("a", 100, SHORT), text("b", 10)), system=[text("s", 1000, LONG)])
    billed = [call.tokens[:4] for call in claude.calls]
    assert billed == [(10, 0, 1100, 1000), (10, 1100, 0, 0), (10, 1100, 0, 0), (10, 1000, 100, 0)]
    assert claude.calls[0].tokens._replace(output=0).cost == 10 + 125 + 2000


@pytest.mark.parametrize(("added", "read"), [(20, 1100), (21, 1000)])
def test_an_entry_is_found_only_within_twenty_blocks_of_a_marker(claude, send, added, read):
    send(user(text("a", 100, SHORT)))
    send(user(text("a"), *[text("b")] * (added - 1), text("c", 100, SHORT)))
    assert claude.calls[1].tokens.read == read


def test_a_new_level_loses_the_messages_unless_a_marker_in_the_history_sets_it(claude, send):
    first, later = user(text("a", 100, SHORT)), user(text("c", 100, SHORT))
    send(first, output_config={"effort": "high"})
    send(first, assistant(text("b")), later, output_config={"effort": "low"})
    send(first, assistant(text("b")), LOW, later, output_config={"effort": "high"}, beta=EFFORT_BETA)
    assert [(call.effort, call.tokens.read) for call in claude.calls] == [("high", 0), ("low", 1000), ("low", 1100)]


@pytest.mark.parametrize(
    ("messages", "complaint"),
    [
        ([user(*[text("a", 1, SHORT)] * 4)], "At most 4"),
        ([user(text("a", 1, LONG))], "must not come after"),
        ([user(text("a", 1, {"type": "ephemeral", "ttl": "2h"}))], "the ttl"),
        ([user(text(" "))], "blank"),
        ([user(text("a")), assistant(CALL), user(text("b"))], "no result"),
        ([user(text("a")), assistant(CALL), user(text("b"), RESULT)], "no result"),
        ([user(RESULT)], "answers no call"),
        ([user(text("a")), assistant({**CALL, "input": "cut"}), user(RESULT)], "JSON object"),
        ([assistant(text("a")), user(text("b"))], "must start"),
        ([user(text("a")), LOW], "anthropic-beta"),
        ([{"role": "user"}], "Malformed"),
    ],
)
def test_bad_requests_are_refused(claude, send, messages, complaint):
    assert send(*messages).status_code == 400
    assert complaint in claude.refusals[0]


def test_thinking_is_bound_to_what_came_before_it(claude, send):
    claude.respond_aside = lambda request: Reply("Yes.", thinking="Hm.")
    history = [user(text("a"))]
    for letter in "bcd":
        history += [assistant(*send(*history, stream=False).json()["content"]), user(text(letter))]
    bare = assistant({"type": "text", "text": "Yes."})

    def with_change(place, message, **options):
        return send(*history[:place], message, *history[place + 1 :], **options)

    assert with_change(0, user(text("a", 100, SHORT)), output_config={"effort": "low"}).status_code == 200
    assert with_change(1, bare).status_code == 200
    assert "messages.5.content.0: Invalid `signature`" in with_change(3, bare).text
    assert "messages.3.content.0: Invalid `signature`" in with_change(2, user(text("x"))).text
    assert with_change(2, user(text("x")), thinking=DROP).status_code == 400
    with_change(2, user(text("x")), thinking=DROP, beta="thinking-binding-controls-2026-08-01")
    assert claude.calls[-1].dropped == ["messages.3.content.0", "messages.5.content.0"]
    assert with_change(2, user(text("x")), model="claude-opus-4-7").status_code == 200
