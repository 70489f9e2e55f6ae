import pytest

BODY = {"messages": [], "tools": [{"name": "terminal"}], "tool_choice": "auto", "parallel_tool_calls": True}


@pytest.fixture
def host(switchyard):
    return switchyard(["context"], {"tool_shaping": True})


def test_only_a_bare_greeting_loses_its_tools(host):
    greetings = ["hi", "Hello there!", "good morning, how are you?", "¡Hola!", "你好", "hey 👋"]
    others = ["hi, list my files", "history", "ok", "yes", "continue", "hello.py", "", "hi " * 100_000]
    shaped = [text for text in greetings + others if host.turn(text, session=text).request(BODY) == {"messages": []}]
    assert shaped == greetings


def test_every_later_request_has_all_tools(host):
    first = host.turn("hi")
    assert "tools" not in first.request(BODY)
    assert first.request(BODY) == BODY
    first.finish()
    assert host.turn("hi").request(BODY) == BODY


def test_a_greeting_with_an_image_keeps_them(host):
    parts = [{"type": "text", "text": "hi"}, {"type": "image_url", "image_url": {"url": "data:,"}}]
    assert host.turn(parts).request(BODY) == BODY


@pytest.mark.parametrize(
    ("fields", "route", "reason"),
    [
        ({"tool_choice": "required"}, {}, "tool_choice_forced"),
        ({"thinking": {"type": "adaptive"}}, {"api_mode": "anthropic_messages"}, "thinking_bound_to_tools"),
        ({}, {"api_mode": "anthropic_messages"}, "thinking_bound_to_tools"),
        ({}, {"model": "anthropic/claude-opus-4.7"}, "thinking_bound_to_tools"),
        ({"thinking": {"type": "disabled"}}, {"api_mode": "anthropic_messages"}, "greeting_only"),
        ({}, {"api_mode": "codex_responses"}, "greeting_only"),
    ],
)
def test_tools_stay_where_leaving_them_out_could_fail_a_request(host, fields, route, reason):
    sent = host.turn("hi").request(BODY | fields, **route)
    assert ("tools" in sent) == (reason != "greeting_only")
    assert host.receipts("context")[0].reason == reason
